"""Answering sooner: the cache, `--fail-fast` and `regression: scoped`. None may pass wrongly."""

import pytest

from tests.runners.python.shop import (
    BROKEN_CART,
    CART,
    NO_SCANNERS,
    SHOP,
    TEST_CART,
    activate,
    outcomes,
    own_environment,
)

STORE = SHOP | {
    ".gitignore": "local.txt\n",
    "local.txt": "1",
    "uv.lock": "version = 1\n",
    "shop/limits.py": "MOST = 1\n",
    "shop/data.txt": "1",
    "shop/plugin.py": "def value():\n    return 1\n",
    "shop/script.py": "def value():\n    return 1\nif __name__ == '__main__':\n    print(value())",
    "shop/table.py": "def build():\n    return 1\n\nTABLE = build()\n",
    "shop/rates.py": """
        import functools

        def load():
            return 1

        @functools.cache
        def rate():
            return load()
    """,
    "shop/extras/one.py": "",
    "tests/conftest.py": "import pytest\n\n@pytest.fixture\ndef one():\n    return 1\n",
    "tests/test_first.py": """
        from shop import rates, script, table

        def test_warm():
            assert rates.rate() and script.value() and table.build()
    """,
    "tests/test_store.py": """
        import importlib, os, pathlib, subprocess, sys

        from shop import limits, rates, table

        def test_constant():
            assert limits.MOST == 1

        def test_data():
            assert pathlib.Path("shop/data.txt").read_text() == "1"

        def test_ignored():
            assert pathlib.Path("local.txt").read_text() == "1"

        def test_dynamic():
            assert importlib.import_module("shop." + "plugin").value() == 1

        def test_memoised():
            assert rates.rate() == 1

        def test_import_time():
            assert table.TABLE == 1

        def test_script():
            assert subprocess.check_output([sys.executable, "shop/script.py"]) == b"1\\n"

        def test_fixture(one):
            assert one == 1

        def test_listing():
            assert os.listdir("shop/extras") == ["one.py"]

        def test_lock():
            assert "1" in pathlib.Path("uv.lock").read_text()
    """,
}
#: By the test that it breaks, a file in which 1 becomes 2.
EDITS = {
    "constant": "shop/limits.py",
    "data": "shop/data.txt",
    "ignored": "local.txt",
    "dynamic": "shop/plugin.py",
    "memoised": "shop/rates.py",
    "import_time": "shop/table.py",
    "script": "shop/script.py",
    "fixture": "tests/conftest.py",
    "lock": "uv.lock",
}
SCOPED = {"validate.yaml": "regression: scoped\n" + NO_SCANNERS}
SAME_CART = CART.replace("sum(prices)", "sum(prices, 0)")


def failed(repo):
    return [
        name.rpartition("::test_")[2] for name, how in outcomes(repo).items() if how != "passed"
    ]


def said(ran):
    return " ".join(note["citation"] for note in ran.notes if note.get("rule") == "scoped")


def restore(repo, kept):
    """Put back the cache of the validated run, so that each edit meets a fresh map."""
    repo.command("cp", "-a", f"{kept}/.", repo.env["VALIDATE_CACHE_DIR"])


@pytest.mark.parametrize("regression", ["whole", "scoped"])
def test_no_edit_gets_a_remembered_or_narrowed_pass(make_repo, tmp_path, regression):
    repo = activate(
        make_repo(STORE | {"validate.yaml": f"regression: {regression}\n{NO_SCANNERS}"})
    )
    repo.write({"shop/cart.py": CART + "# Prices are in cents.\n"})
    assert repo.run().exit == 0
    assert repo.run().exit == 0
    assert repo.result("pytest")["cached"]
    repo.command("cp", "-a", repo.env["VALIDATE_CACHE_DIR"], str(tmp_path / "kept"))

    changes = [(name, {path: repo.read(path).replace("1", "2")}) for name, path in EDITS.items()]
    changes += [("listing", {"shop/extras/two.py": ""}), ("listing", {"shop/extras/one.py": None})]
    # The ignored file goes last: putting it back changes its time, which is a doubt of its own.
    for name, files in sorted(changes, key=lambda change: change[0] == "ignored"):
        before = {path: repo.read(path) if (repo.root / path).exists() else None for path in files}
        # A harmless edit beside it gives a scoped run something to select.
        repo.write(files | ({"shop/cart.py": SAME_CART} if regression == "scoped" else {}))
        assert repo.run("--fail-fast").exit == 1, name
        assert failed(repo) == [name]
        repo.write(before)
        restore(repo, tmp_path / "kept")


def test_another_version_of_a_tool_or_variable_is_never_remembered(make_repo):
    repo = make_repo(SHOP | SCOPED)
    packages = own_environment(repo)
    repo.write({"shop/cart.py": CART + "# Prices are in cents.\n"})
    assert repo.run().exit == 0
    (info,) = packages.glob("pytest-*.dist-info")
    info.rename(packages / "pytest-99.dist-info")
    assert "its packages" in said(repo.run())
    assert not repo.result("pytest")["cached"]
    repo.env["SHOP_MODE"] = "strict"
    assert "variables changed" in said(repo.run())


def test_an_edit_to_a_dependency_in_another_checkout_is_never_remembered(make_repo, tmp_path):
    test = "import vat\n\ndef test_vat():\n    assert vat.RATE == 20\n"
    repo = make_repo(SHOP | {"tests/test_vat.py": test})
    (library := tmp_path / "library").mkdir()
    (own_environment(repo) / "vat.pth").write_text(str(library))
    (library / "vat.py").write_text("RATE = 20")
    assert repo.run().exit == 0
    (library / "vat.py").write_text("RATE = 5")
    assert repo.run().exit == 1


def test_scoped_runs_what_the_edit_reaches_and_counts_the_rest(make_repo):
    repo = activate(make_repo(STORE | SCOPED))
    repo.write({"shop/cart.py": CART + "# Prices are in cents.\n"})
    assert "the whole suite ran: no whole run" in said(repo.run())

    repo.write({"shop/cart.py": SAME_CART, "tests/test_new.py": TEST_CART})
    ran = repo.run()
    assert ran.exit == 0, ran
    assert "10 tests were left out" in said(ran)
    assert set(outcomes(repo)) == {
        "tests/test_store.py::test_script",
        *(
            f"tests/test_{file}.py::test_{t}"
            for file in ("cart", "new")
            for t in ("empty", "total")
        ),
    }

    repo.write({"shop/cart.py": BROKEN_CART})
    assert repo.run().finding(kind="regression-broken")["location"] == "tests/test_cart.py:9"


@pytest.mark.parametrize("python", ["old", "plugins"])
def test_fail_fast_tries_the_likeliest_tests_and_then_all(make_repo, python):
    files = {
        "shop/tax.py": "def tax(price):\n    return price / 10\n",
        "tests/test_a.py": "def test_a():\n    assert open('a.txt').read() == 'a'\n",
        "tests/test_z.py": "from shop.tax import tax\n\ndef test_z():\n    assert tax(10) == 1\n",
        "a.txt": "a",
    }
    repo = activate(make_repo(SHOP | files), python)
    assert repo.run().exit == 0

    repo.write({"shop/tax.py": "def tax(price):\n    return price / 5\n"})
    assert repo.run("--fail-fast").finding(id="pytest")["location"] == "tests/test_z.py:4"
    assert list(outcomes(repo)) == ["tests/test_z.py::test_z"]

    repo.write({"shop/tax.py": files["shop/tax.py"]})
    repo.write({"tests/test_cart.py": TEST_CART.replace("== 3", "== 4")})
    assert repo.run("--fail-fast").exit == 1
    assert list(outcomes(repo)) == ["tests/test_z.py::test_z", "tests/test_cart.py::test_total"]

    repo.write({"tests/test_cart.py": TEST_CART})
    assert repo.run("--fail-fast", "--no-cache").exit == 0
    assert [name.rpartition("_")[2] for name in outcomes(repo)] == ["a", "empty", "total", "z"]


def test_the_map_finds_a_test_that_never_names_the_function(make_repo):
    files = {
        "shop/cart.py": "from shop.sums import add\n\ndef total(prices):\n    return add(prices)\n",
        "shop/sums.py": "def add(values):\n    return sum(values)\n",
        "tests/test_other.py": "def test_other():\n    assert len('a') == 1\n",
        "pytest.ini": "[pytest]\naddopts = -n1\n",
    }
    repo = activate(make_repo(SHOP | files), "plugins")
    assert repo.run().exit == 0
    repo.write({"shop/sums.py": "def add(values):\n    return len(values)\n"})
    assert repo.run("--fail-fast").exit == 1
    assert set(outcomes(repo)) == {
        "tests/test_cart.py::test_empty",
        "tests/test_cart.py::test_total",
    }


def test_fail_fast_narrows_a_unittest_suite_and_cites_its_doctests(make_repo):
    documented = 'def total(prices):\n    """\n    >>> total([1])\n    1\n    """\n    return {}\n'
    tests = """
        import doctest, unittest

        from shop import cart

        def load_tests(loader, tests, pattern):
            return unittest.TestSuite([tests, doctest.DocTestSuite(cart)])

        def summed():
            return cart.total([1, 2])

        class Cart(unittest.TestCase):
            def test_apart(self):
                self.assertEqual(len([1]), 1)

            def test_sum(self):
                self.assertEqual(summed(), 3)
    """
    files = {"shop/cart.py": documented.format("sum(prices)"), "tests/test_cart.py": tests}
    repo = activate(make_repo(SHOP | files))
    assert repo.run().exit == 0
    repo.write({"shop/cart.py": documented.format("0")})
    assert repo.run("--fail-fast").exit == 1
    doctest = "shop/cart.py::DocTestCase::shop.cart.total"
    assert outcomes(repo) == dict.fromkeys(
        ["tests/test_cart.py::Cart::test_sum", doctest], "failed"
    )
    found = repo.run().finding(rule=doctest)
    assert (found["kind"], found["location"]) == ("regression-broken", "shop/cart.py:2")
    assert repo.command("bash", "-c", found["reproduce"]).exit == 1


def test_a_package_that_was_patched_in_place_is_never_remembered(make_repo):
    repo = make_repo({**SHOP, "shop/cart.py": "from sums.whole import total\n"})
    module = str(own_environment(repo) / "sums/whole.py")
    repo.write({module: CART})
    assert repo.run().exit == 0
    repo.write({module: BROKEN_CART})
    assert repo.run().exit == 1
