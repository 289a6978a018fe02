import venv

import pytest

from tests.runners.lint.checks import cited, only, planned
from validate_core.api import Tree
from validate_core.testing import require_tools
from validate_runners.python.tools.mypy_sources import sources, without_clashes

TYPES = only("python", "lint")
PRICE = "def price(count: {}) -> int:\n    return len([count])\n"
SHOP = {
    "src/shop/__init__.py": "",
    "src/shop/prices.py": PRICE.format("int"),
    "src/shop/cart.py": "from shop.prices import price\n\nTOTAL = price(2)\n",
    "src/shop/old.py": 'COUNT: int = "many"\n',
}
MOVED = {"src/shop/old.py": None, "src/shop/debt.py": '"""Old."""\n\nCOUNT: int = "many"\n'}
# These would change what mypy prints.
MYPY = "[tool.mypy]\npretty = true\nhide_error_codes = true\nshow_column_numbers = true\n"


@pytest.mark.parametrize(
    ("tool", "settings", "new_rule", "old_rule"),
    [
        ("mypy", MYPY, "arg-type", "assignment"),
        ("pyright", "[tool.pyright]\n", "reportArgumentType", "reportAssignmentType"),
    ],
    ids=["mypy", "pyright"],
)
def test_a_caller_that_the_change_broke_blocks_and_moved_debt_does_not(
    make_repo, tool, settings, new_rule, old_rule
):
    require_tools(tool)
    repo = make_repo({**TYPES, **SHOP, "pyproject.toml": settings})
    repo.write({**MOVED, "src/shop/prices.py": PRICE.format("str")})
    ran = repo.run()
    assert cited(ran.findings) == {("src/shop/cart.py:3", new_rule)}
    assert ("src/shop/debt.py:3", old_rule) in cited(ran.notes)
    # The same size, and perhaps the same second: no cache may take it for unchanged.
    repo.write({"src/shop/prices.py": PRICE.format("int")})
    ran = repo.run()
    assert ran.exit == 0, ran
    assert repo.result("it")["measures"]["type_errors"] == 1
    assert not (repo.root / ".mypy_cache").exists()


def test_a_syntax_error_that_stops_mypy_is_never_old_debt(make_repo):
    repo = make_repo({**TYPES, "mypy.ini": "[mypy]\n", "a.py": "x = 1\ndef f(:\n", "b.py": ""})
    repo.write({"b.py": 'n: int = "hidden"\n'})
    assert repo.run().finding(kind="check-errored")["location"] == "a.py:2"


@pytest.mark.parametrize(
    ("tool", "files"),
    [
        ("mypy", {"mypy.ini": "[mypy]\nexclude = .*\n"}),
        ("mypy", {"mypy.ini": "[mypy]\nfiles = gone\n"}),
        ("pyright", {"pyrightconfig.json": '{"exclude": ["**"]}'}),
    ],
)
def test_checking_no_file_is_an_error(make_repo, tool, files):
    require_tools(tool)
    repo = make_repo({**TYPES, **files, "app.py": ""}, branch="main")
    assert tool in repo.run().finding(kind="check-errored")["citation"]


def test_a_configured_checker_that_is_missing_is_an_error(make_repo):
    config = only("python", "lint", tool_bins=["mypy-of-the-project"])
    repo = make_repo({**config, "mypy.ini": "[mypy]\n", "app.py": ""})
    venv.create(repo.root / ".venv", symlinks=True)
    citation = repo.run().finding(kind="check-errored")["citation"]
    assert ".venv/bin/python -m pip install mypy" in citation


def test_it_is_planned_only_where_configured(make_repo):
    settings = {"a": "[tool.mypy]\n", "b": "[tool.basedpyright]\n", "c": "# [tool.mypy]\n"}
    repo = make_repo({f"{name}/pyproject.toml": text for name, text in settings.items()})
    repo.write({f"{name}/app.py": "" for name in settings})
    assert set(planned(repo, "python")) == {"mypy.a", "pyright.b"}


def test_mypy_gets_the_products_code_and_never_two_modules_of_one_name():
    names = "a/main.py b/main.py lib/x.py lib/x.pyi gen/y.py setup.py tests/test_a.py docs/conf.py"
    tree = Tree(dict.fromkeys(names.split(), "100644 0"), lambda _: b"")
    files = sources(tree, ".", {"exclude": ["^gen/$"]})
    assert without_clashes(tree, files) == [["a/main.py", "lib/x.pyi"], ["b/main.py"]]
