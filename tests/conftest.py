import itertools
import os
import sysconfig
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import SHARED, TOOLCHAINS
from validate_core.testing import Repo

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=100
)
settings.load_profile("seeded")

# Our own environment stands in for a project's `python3`; .ci/toolchains installs the rest.
os.environ["PATH"] = os.pathsep.join(
    [sysconfig.get_path("scripts"), os.environ["PATH"], str(TOOLCHAINS / "bin")]
)
# With an empty cache, the first test to start Go would compile its standard library.
if (TOOLCHAINS / "go-cache").is_dir():
    os.environ.setdefault("GOCACHE", str(TOOLCHAINS / "go-cache"))


def pytest_configure(config):
    if os.environ.get("SUITE_COVERAGE"):
        import own_coverage  # See .ci/own_coverage.py, which measures the subprocesses too.

        config.add_cleanup(own_coverage.start())


@pytest.fixture
def make_repo(tmp_path):
    numbers = itertools.count(1)

    def make(files, branch="work"):
        return Repo(tmp_path / f"repo{next(numbers)}", files, branch)

    return make


@pytest.fixture
def shared() -> Path:
    if not SHARED.is_dir():
        pytest.skip("the public test files are not in ../shared")
    return SHARED
