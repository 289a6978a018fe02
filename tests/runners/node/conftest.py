import pytest

from tests.runners.node.projects import link_toolchain, toolchain, without_certificates
from tests.runners.node.registry import Registry
from validate_core.testing import require_tools


@pytest.fixture
def registry():
    with Registry() as server:
        yield server


@pytest.fixture
def node_repo(make_repo, registry):
    """A repository with the toolchain installed, in which only the node runner's checks run."""
    require_tools("node", "npm")
    toolchain()

    def make(files, installed=(".",), without=(), branch="work"):
        repo = make_repo({".gitignore": "node_modules\ndist/\n", **files}, branch)
        repo.env |= {
            "npm_config_registry": registry.url,
            "npm_config_cache": f"{repo.root}.npm",
            "npm_config_update_notifier": "false",
            "no_proxy": "127.0.0.1",
        }
        without_certificates(repo)
        for folder in installed:
            link_toolchain(repo.root / folder, without)
        return repo

    return make
