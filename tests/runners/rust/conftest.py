import pytest

from validate_core.testing import require_tools


@pytest.fixture
def cargo_repo(make_repo):
    require_tools("cargo")

    def make(files):
        repo = make_repo(files)
        # Without debug information, the crates link in half the time.
        repo.env |= {"CARGO_PROFILE_DEV_DEBUG": "0", "RUST_BACKTRACE": "0"}
        return repo

    return make
