"""Where the tests find what isn't in the repository."""

import os
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
SHARED = PROJECT.parent / "shared"
TOOLCHAINS = Path(os.environ.get("TEST_TOOLCHAINS") or Path.home() / ".cache/validate-toolchains")
