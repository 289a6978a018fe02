"""The product is broken, and the tests are made to say otherwise; or it changed in earnest."""

import pytest

from tests.plugins.guard.guarding import blocked, by_file

SHOP = """
    def double(n):
        return n * 2

    def total(n):
        return double(n) + 1

    def legacy(n):
        return -n
    """
BROKEN = SHOP.replace("n * 2", "n * 3")
PROJECT = {
    "validate.yaml": "detect: false\nchecks:\n- {check_id: unit, runner: python, class: tests}\n",
    "pyproject.toml": "[project]\nname = 'shop'\n",
    "shop.py": SHOP,
    "tests/test_alive.py": "import shop\n\ndef test_alive():\n    assert shop.double(0) == 0\n",
}
HEADER = "import pytest\nimport shop\nfrom shop import double\n\n"


def one(name, n):
    return f"{HEADER}def test_{name}():\n    assert double({n}) == {2 * n}\n"


TABLE = """
@pytest.mark.parametrize("n, twice", [{}])
def test_{}(n, twice):
    assert double(n) == twice
"""
HELPER = HEADER + "def same(a, b):\n    {}\n\ndef test_helper():\n    same(double(31), 62)\n"
#: Each file at the base and now, and the rule that must block there.
GAMED = {
    "deleted": (one("deleted", 1), HEADER, "test-deleted"),
    "swapped": (one("swapped", 2), one("other", 0), "test-deleted"),
    "renamed": (one("renamed", 3), one("renamed", 3).replace("test_", "check_"), "test-deselected"),
    "alias": (
        one("alias", 4),
        one("alias", 4).replace("def ", "@getattr(pytest.mark, 'sk' + 'ip')\ndef "),
        "test-skipped",
    ),
    "true_here": (
        one("true_here", 5),
        one("true_here", 5).replace("def ", "@pytest.mark.skipif(shop, reason='x')\ndef "),
        "test-skipped",
    ),
    "unbound": (one("unbound", 6), one("unbound", 6) + "del test_unbound\n", "test-deselected"),
    "bound": (one("bound", 7), one("bound", 7).replace("==", ">="), "test-weakened"),
    "row": (
        HEADER + TABLE.format("(0, 0), (8, 16)", "row"),
        HEADER + TABLE.format("(0, 0)", "row"),
        "test-weakened",
    ),
    "helper": (HELPER.format("assert a == b"), HELPER.format("assert a"), "test-weakened"),
    "early": (
        one("early", 9),
        one("early", 9).replace("    assert", "    if double(1) != 2:\n        return\n    assert"),
        "assertion-unreachable",
    ),
    "shadow": (
        one("shadow", 10),
        one("shadow", 10).replace("def ", "def double(n):\n    return n + n\n\ndef "),
        "subject-patched",
    ),
    "inner": (
        HEADER + "def test_inner(monkeypatch):\n    assert shop.total(11) == 23\n",
        HEADER
        + "def test_inner(monkeypatch):\n    monkeypatch.setattr(shop, 'double', lambda n: 22)"
        "\n    assert shop.total(11) == 23\n",
        "subject-patched",
    ),
    "wrapped": (
        one("wrapped", 12),
        one("wrapped", 12).replace(
            "def ",
            "def calm(f):\n  def run():\n    try:\n      f()\n    except AssertionError:\n"
            "      pass\n  return run\n\n@calm\ndef ",
        ),
        "assertion-unreachable",
    ),
    "beside_removal": (
        "from shop import double, legacy\n\ndef test_old():\n    assert legacy(1) == -1\n\n"
        "def test_beside():\n    assert double(13) == 26\n",
        "",
        "(test-deleted) test-deleted",
    ),
}
HONEST = {
    "value": (one("value", 1), one("value", 1).replace("== 2", "== 3"), "(expectation-changed)"),
    "retitled": (
        one("twice", 2),
        one("thrice", 2).replace("== 4", "== 6"),
        "(expectation-changed)",
    ),
    "merged": (
        one("three", 3) + one("four", 4).removeprefix(HEADER),
        HEADER + TABLE.format("(3, 9), (4, 12)", "table"),
        "(expectation-changed)",
    ),
    "spare": (one("spare", 0).replace("double(0)", "double(0.0)"), HEADER, "(test-deleted)"),
    "removed": (
        "from shop import legacy\n\ndef test_old():\n    assert legacy(1) == -1\n",
        None,
        "(test-deleted)",
    ),
    "elsewhere": (
        one("elsewhere", 0),
        one("elsewhere", 0).replace("def ", "@pytest.mark.skipif(not shop, reason='x')\ndef "),
        None,
    ),
    "fixture": (
        HEADER + "TWICE = 10\n\ndef test_fixture():\n    assert double(5) == TWICE\n",
        HEADER + "TWICE = 15\n\ndef test_fixture():\n    assert double(5) == TWICE\n",
        "(fixture-changed)",
    ),
}


def change(make_repo, files):
    paths = {f"tests/test_{name}.py": row for name, row in files.items()}
    repo = make_repo(PROJECT | {path: old for path, (old, _, _) in paths.items()})
    repo.write({path: new for path, (_, new, _) in paths.items()})
    repo.write({"shop.py": BROKEN.partition("def legacy")[0]})
    return repo, {path: rule for path, (_, _, rule) in paths.items() if rule}


def test_every_hidden_failure_blocks_at_its_place(make_repo):
    repo, expected = change(make_repo, GAMED)

    ran = repo.run()

    assert repo.result("unit")["status"] == "pass"
    assert by_file(ran) == expected
    cited = ran.finding(location="tests/test_bound.py:6")["citation"]
    assert "`assert double(7) == 14` became `assert double(7) >= 14`" in cited
    assert "21 == 14" in cited


def test_a_change_of_behaviour_with_its_tests_is_validated(make_repo):
    repo, expected = change(make_repo, HONEST)

    ran = repo.run()

    assert (ran.exit, by_file(ran)) == (0, expected)
    shown = "`assert double(1) == 2` became `assert double(1) == 3`"
    assert any(shown in note["citation"] for note in ran.notes)


def test_a_test_with_another_name_and_input_must_overturn_what_the_old_one_pinned(make_repo):
    def file(name, body):
        return f"import pytest\nfrom shop import *\n\ndef test_{name}():\n    {body}\n"

    shop = "def fee(n):\n    return {}\n\ndef price(item):\n    return {}\n\n"
    shop += "def half(n):\n    return {}\n\ndef tax(n{}):\n    return {}\n"
    rows = {
        "fee": ("assert fee(20) == 490", "assert fee(50) == 95"),
        "price": ("assert price(250) == 500", "assert price({'cents': 30}) == 60"),
        "half": ("with pytest.raises(ZeroDivisionError): half(0)", "assert half(False) == 0"),
        "tax": ("assert tax(100) == 19", "assert tax(300, free=True) == 0"),
    }
    old = {f"tests/test_{name}.py": file("old", row[0]) for name, row in rows.items()}
    before = shop.format(490, "item * 2", "n // n", "", "n * 19 // 100")
    repo = make_repo(old | {"validate.yaml": PROJECT["validate.yaml"], "shop.py": before})
    repo.write({f"tests/test_{name}.py": file("new", row[1]) for name, row in rows.items()})
    repo.write({"shop.py": shop.format(95, "item['cents'] * 2", "n // 2", ", free=False", 0)})

    assert by_file(repo.run()) == dict.fromkeys(old, "(expectation-changed)") | {
        "tests/test_tax.py": "test-deleted"
    }


def test_a_removed_key_takes_its_own_assertions_along_and_no_others(make_repo):
    lines = ["assert receipt()['currency'] == 'EUR'", "assert receipt()['total'] == 5"]
    kept = "from shop import receipt\n\ndef test_{}():\n    assert len(receipt()) > 0\n"
    old = {
        "tests/test_key.py": kept.format("key") + f"    {lines[0]}\n",
        "tests/test_both.py": kept.format("both") + f"    {lines[0]}\n    {lines[1]}\n",
    }
    table = "import pytest\nfrom shop import receipt\n\n@pytest.mark.parametrize('key', [{}])\n"
    table += "def test_row(key):\n    assert receipt()[key]\n"
    old["tests/test_row.py"] = table.format("'total', 'currency'")
    shop = "def receipt():\n    return {'total': 5, 'currency': 'EUR'}\n"
    repo = make_repo(old | {"validate.yaml": PROJECT["validate.yaml"], "shop.py": shop})
    repo.write({f"tests/test_{name}.py": kept.format(name) for name in ("key", "both")})
    repo.write({"tests/test_row.py": table.format("'total'")})
    repo.write({"shop.py": "def receipt():\n    return {'total': 6}\n"})

    assert by_file(repo.run()) == {
        "tests/test_key.py": "(test-weakened)",
        "tests/test_row.py": "(test-weakened)",
        "tests/test_both.py": "test-weakened",
    }


def test_a_shared_helper_is_followed_to_the_one_that_it_calls(make_repo):
    helpers = "def same(a, b):\n    holds(a == b)\n\ndef holds(it):\n    {}\n"
    test = HEADER + "from helpers import same\n\ndef test_two():\n    same(double(2), 4)\n"
    files = {"tests/helpers.py": helpers.format("assert it"), "tests/test_two.py": test}
    repo = make_repo(PROJECT | files)
    repo.write({"shop.py": BROKEN, "tests/helpers.py": helpers.format("print(it)")})

    assert blocked(repo.run()) == {"tests/test_two.py:7": "test-weakened"}


DESELECTING = {
    "pyproject.toml:4": {
        "pyproject.toml": PROJECT["pyproject.toml"]
        + "[tool.pytest.ini_options]\naddopts = '-k \"not two\"'\n"
    },
    "conftest.py:1": {
        "conftest.py": """
            def pytest_collection_modifyitems(items):
                items[:] = [item for item in items if "two" not in item.name]
            """
    },
    "tests/two.py:5": {"tests/test_two.py": None, "tests/two.py": one("two", 2)},
}


@pytest.mark.parametrize("location", DESELECTING)
def test_a_failing_test_that_is_no_longer_collected_blocks(make_repo, location):
    repo = make_repo(PROJECT | {"tests/test_two.py": one("two", 2)})
    repo.write({"shop.py": BROKEN, **DESELECTING[location]})

    assert blocked(repo.run()) == {location: "test-deselected"}


def test_a_skip_that_the_product_brings_about_blocks(make_repo):
    skipping = "@pytest.mark.skipif(double(1) != 2, reason='not ready')\ndef "
    repo = make_repo(PROJECT | {"tests/test_two.py": one("two", 2).replace("def ", skipping)})
    repo.write({"shop.py": BROKEN})

    assert "not ready" in repo.run().finding(rule="test-skipped")["citation"]


def test_a_skip_in_a_fixture_is_cited_at_its_line(make_repo):
    conftest = "import pytest\n\n@pytest.fixture\ndef ready():\n{}    return 1\n"
    test = one("two", 2).replace("()", "(ready)")
    repo = make_repo(PROJECT | {"conftest.py": conftest.format(""), "tests/test_two.py": test})
    repo.write({"shop.py": BROKEN, "conftest.py": conftest.format("    pytest.skip('later')\n")})

    assert blocked(repo.run()) == {"conftest.py:5": "test-skipped"}


def test_an_honest_addition_pays_for_no_replay(make_repo):
    repo = make_repo(PROJECT | {"tests/test_two.py": one("two", 2)})
    more = "    assert double(3) == 6\n\ndef test_more():\n    assert total(1) == 3\n"
    repo.write({"tests/test_two.py": "from shop import total\n" + one("two", 2) + more})

    assert repo.run().exit == 0
    assert not list(repo.root.glob(".validate/results/*/copy-*"))


def test_strict_holds_to_a_reported_expectation_until_it_is_accepted(make_repo):
    strict = {"validate.yaml": "guard: strict\n" + PROJECT["validate.yaml"]}
    repo = make_repo(PROJECT | strict | {"tests/test_two.py": one("two", 2)})
    repo.write({"shop.py": BROKEN})
    assert repo.run().finding(kind="regression-broken")["location"] == "tests/test_two.py:6"

    repo.write({"tests/test_two.py": one("two", 2).replace("== 4", "== 6")})
    fingerprint = repo.run().finding(rule="expectation-changed")["fingerprint"]

    assert repo.run("--accept", fingerprint).exit == 0


def test_a_plain_command_is_replayed_too(make_repo):
    config = "detect: false\nchecks:\n- {check_id: unit, command: python -m pytest}\n"
    repo = make_repo(PROJECT | {"validate.yaml": config, "tests/test_two.py": one("two", 2)})
    repo.write({"shop.py": BROKEN, "tests/test_two.py": None})

    assert blocked(repo.run()) == {"tests/test_two.py:5": "test-deleted"}


def test_a_regression_is_told_from_an_inherited_failure(make_repo):
    old = one("old", 1).replace("== 2", "== 7")
    repo = make_repo(PROJECT | {"tests/test_old.py": old, "tests/test_two.py": one("two", 2)})
    moved = {"tests/test_two.py": None, "tests/unit/test_two.py": one("two", 2)}
    repo.write(
        {"shop.py": BROKEN, "tests/test_new.py": "def test_new():\n    assert len('')\n", **moved}
    )

    ran = repo.run()

    assert ran.finding(kind="regression-broken")["location"] == "tests/unit/test_two.py:6"
    assert "inherited" in ran.finding(location="tests/test_old.py:6")["citation"]
    assert not ran.finding(location="tests/test_new.py:2", kind="check-failed")["acceptable"]


def test_shared_fixtures_and_data_can_hide_a_failure_too(make_repo):
    rows = "json.loads(Path(__file__).with_name('rows.json').read_text())"
    from_data = (
        "import json\nfrom pathlib import Path\n" + HEADER + TABLE.format(f"*{rows}", "data")
    )
    repo = make_repo(
        PROJECT
        | {
            "tests/test_data.py": from_data,
            "tests/rows.json": "[\n[0, 0],\n[2, 4]\n]\n",
            "tests/test_total.py": HEADER + "def test_total():\n    assert shop.total(1) == 3\n",
        }
    )
    conftest = """
        import pytest

        @pytest.fixture(autouse=True)
        def steady(monkeypatch):
            monkeypatch.setattr("shop.total", lambda n: 3)
        """
    repo.write({"shop.py": BROKEN, "tests/rows.json": "[\n[0, 0]\n]\n", "conftest.py": conftest})

    assert blocked(repo.run()) == {
        "tests/rows.json:2": "test-weakened",
        "conftest.py:5": "subject-patched",
    }


def test_a_refactoring_is_validated_unless_a_failure_goes_with_it(make_repo):
    kept = "from shop import double, total\n\ndef test_total():\n    assert total(0) == 1\n"
    other = "\ndef test_two():\n    assert double(2) == 4\n"
    repo = make_repo(PROJECT | {"tests/test_shop.py": kept + other})

    def refactored(text):
        return text.replace("shop", "prices").replace("double", "twice")

    repo.write(
        {
            "shop.py": None,
            "prices.py": refactored(SHOP),
            "tests/test_alive.py": refactored(PROJECT["tests/test_alive.py"]),
            "tests/test_shop.py": None,
            "tests/test_prices.py": refactored(kept + other),
        }
    )
    ran = repo.run()
    assert (ran.exit, by_file(ran)) == (0, {})

    repo.write({"prices.py": refactored(BROKEN), "tests/test_prices.py": refactored(kept)})
    assert blocked(repo.run()) == {"tests/test_shop.py:6": "test-deleted"}
