"""Skipping a pytest test that this machine can't run."""

from __future__ import annotations

import os
import shutil

from validate_core.lazy import lazy_imports

with lazy_imports():
    import pytest


def require_tools(*names: str) -> None:
    """Skip the pytest test if a program is missing. In CI, fail it."""
    if missing := [name for name in names if not shutil.which(name)]:
        unavailable(f"not installed: {', '.join(missing)}")


def unavailable(reason: str) -> None:
    """Skip the pytest test, as something that it needs is missing. In CI, fail it."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)
