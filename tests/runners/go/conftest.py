import pytest

from tests.runners.go.projects import GO_VARIABLES
from validate_core.testing import require_tools


@pytest.fixture(autouse=True)
def offline_go(monkeypatch):
    require_tools("go")
    for name, value in GO_VARIABLES.items():
        monkeypatch.setenv(name, value)
