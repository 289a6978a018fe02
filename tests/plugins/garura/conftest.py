import pytest

from tests.plugins.forges.forge_server import serving
from tests.plugins.garura.product import BRANCH, Product


@pytest.fixture
def forge():
    with serving() as server:
        yield server


@pytest.fixture
def make_product(make_repo, forge):
    """A product on its epic's branch, whose tracked issue is on the loopback forge."""

    def make(files, branch=BRANCH):
        product = Product(make_repo(files, branch))
        product.repo.env = {
            name: value
            for name, value in product.repo.env.items()
            if not name.startswith(("GH_", "GL_"))
        } | forge.env()
        return product

    return make
