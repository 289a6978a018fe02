import pytest

from tests.installing import pip_install
from tests.support import PROJECT, TOOLCHAINS
from validate_core.testing import require_tools


@pytest.fixture(scope="session")
def installed_go_plugin(tmp_path_factory):
    require_tools("go")
    return pip_install(PROJECT / "plugins/validate-go", tmp_path_factory.mktemp("validate-go"))


@pytest.fixture(autouse=True)
def beside_validate(installed_go_plugin, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(installed_go_plugin))
    monkeypatch.setenv("GOCACHE", str(TOOLCHAINS / "go-cache"))
    monkeypatch.setenv("GOPROXY", "off")
