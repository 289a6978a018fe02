"""A small project, and the environments that .ci/toolchains/python.sh makes for it."""

import os

from tests.support import TOOLCHAINS
from validate_core.testing import unavailable

CART = "def total(prices):\n    return sum(prices)\n"
BROKEN_CART = "def total(prices):\n    return sum(prices) + 1\n"
TEST_CART = """\
from shop.cart import total


def test_empty():
    assert total([]) >= 0


def test_total():
    assert total([1, 2]) == 3
"""
#: Takes the place of ruff and semgrep, which have tests of their own.
NO_SCANNERS = """\
checks:
  - {check_id: lint, runner: lint, class: lint, command: "true"}
  - {check_id: scan, runner: lint, class: scan, command: "true"}
"""
SHOP = {
    "validate.yaml": NO_SCANNERS,
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n',
    "shop/__init__.py": "",
    "shop/cart.py": CART,
    "tests/test_cart.py": TEST_CART,
}


def environment(name):
    """`old` is Python 3.8 with pytest 6, `new` 3.13 with pytest alone, `plugins` 3.12 with more."""
    folder = TOOLCHAINS / f"python-{name}"
    if not (folder / ".packages").is_file():
        unavailable("run .ci/toolchains/python.sh")
    return folder


def activate(repo, name="new"):
    repo.env["VIRTUAL_ENV"] = str(environment(name))
    repo.env["PATH"] = os.pathsep.join([f"{environment(name)}/bin", repo.env["PATH"]])
    return repo


def own_environment(repo, folder=".venv", with_pytest=True):
    """Make a venv in the repository, and return its site-packages."""
    lender = environment("new")
    assert not repo.command(f"{lender}/bin/python", "-m", "venv", "--without-pip", folder).exit
    (packages,) = (repo.root / folder).glob("lib/*/site-packages")
    for lent in lender.glob("lib/*/site-packages/*") if with_pytest else ():
        (packages / lent.name).symlink_to(lent)
    return packages


def outcomes(repo, check="pytest"):
    return {test["id"]: test["outcome"] for test in repo.result(check)["tests"]}


def lens(*rows):
    table = "".join(f"| {name} | {bar} | |\n" for name, bar in rows)
    return f"## Gates\n\n| Dimension | Bar | How checked |\n|---|---|---|\n{table}"
