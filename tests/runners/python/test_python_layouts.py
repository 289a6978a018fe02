"""Which projects and environments are found, and whose code the tests import."""

import shutil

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

SRC_SHOP = {name.replace("shop/", "src/shop/"): text for name, text in SHOP.items()}
UNITTEST = """
    import unittest

    from shop.cart import total

    class Cart(unittest.TestCase):
        def test_total(self):
            for prices in ([], [1, 2]):
                with self.subTest(prices):
                    self.assertEqual(total(prices), sum(prices))
"""


def planned(repo, *arguments):
    checks = repo.validate("plan", "--json", *arguments).json["checks"]
    return {check["check_id"] for check in checks if check["runner"] == "python"}


@pytest.mark.parametrize("install", ["editable", "editable elsewhere", "copied"])
def test_each_side_imports_its_own_code(make_repo, tmp_path, install):
    repo = make_repo(SRC_SHOP)
    packages = own_environment(repo)
    if install == "copied":
        shutil.copytree(repo.root / "src/shop", packages / "shop")
    else:
        home = repo.root if install == "editable" else tmp_path / "other"
        if home != repo.root:
            shutil.copytree(repo.root / "src", home / "src")
        (packages / "shop.pth").write_text(f"{home}/src\n")
    repo.write({"src/shop/cart.py": BROKEN_CART})
    # It is a regression only if the work tree failed and the copy of the base passed.
    found = repo.run().finding(id="pytest")
    assert found["kind"] == "regression-broken"
    assert found["reproduce"].startswith("PYTHONPATH=src .venv/bin/python -m pytest ")


def test_a_deleted_module_is_not_found_in_an_installed_copy(make_repo):
    repo = make_repo(SRC_SHOP)
    shutil.copytree(repo.root / "src/shop", own_environment(repo) / "shop")
    repo.write({"src/shop/cart.py": None})
    assert "No module named 'shop.cart'" in repo.run().finding(id="pytest")["citation"]


def test_the_projects_environment_is_used_and_a_missing_pytest_is_an_error(make_repo):
    repo = activate(make_repo(SHOP))
    own_environment(repo, "venv", with_pytest=False)
    found = repo.run().finding(id="pytest")
    assert (found["kind"], found["owner"]) == ("check-errored", "environment")
    assert "venv/bin/python -m pip install pytest" in found["citation"]
    assert "venv/bin/python -m pip install pytest" in repo.validate("doctor").stdout

    own_environment(repo, "envs/test")
    repo.write(
        {"validate.yaml": "python: envs/test/bin/python\n" + NO_SCANNERS, ".gitignore": "envs"}
    )
    assert repo.run().exit == 0


@pytest.mark.parametrize("with_pytest", [True, False])
def test_a_unittest_suite(make_repo, with_pytest):
    files = {name: text for name, text in SHOP.items() if "test_" not in name}
    repo = make_repo(files | {"tests.py": UNITTEST})
    own_environment(repo, with_pytest=with_pytest)
    repo.write({".venv/bin/pytest": ""} if with_pytest else {})
    assert repo.run().exit == 0
    label = "pytest" if with_pytest else "unittest"
    assert outcomes(repo, label) == {"tests.py::Cart::test_total": "passed"}

    repo.write({"shop/cart.py": BROKEN_CART})
    found = repo.run().finding(kind="regression-broken")
    assert found["location"] == "tests.py:9"
    assert "1 != 0" in repo.command("bash", "-c", found["reproduce"] + " 2>&1").stdout


def test_djangos_runner(make_repo):
    manage = """
        import os, sys
        from django.core.management import execute_from_command_line

        os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
        execute_from_command_line(sys.argv)
    """
    test = UNITTEST.replace("import unittest", "from django import test")
    files = {
        "validate.yaml": NO_SCANNERS,
        "manage.py": manage,
        "settings.py": "INSTALLED_APPS = ['shop']\n",
        "shop/__init__.py": "",
        "shop/cart.py": CART,
        "shop/tests.py": test.replace("unittest.TestCase", "test.SimpleTestCase"),
    }
    repo = activate(make_repo(files), "plugins")
    repo.write({"shop/cart.py": BROKEN_CART})
    found = repo.run().finding(id="django")
    assert (found["kind"], found["location"]) == ("regression-broken", "shop/tests.py:9")
    assert found["reproduce"] == "python manage.py test shop.tests.Cart.test_total"


def test_tests_are_expected_only_where_there_are_or_were_some(make_repo):
    repo = make_repo(
        {
            "validate.yaml": NO_SCANNERS,
            "tool.py": "print(1)\n",
            "app/tests.py": "from django.test import TestCase\n",
            "examples/test_demo.py": TEST_CART,
            **{f"old/{name}": text for name, text in SHOP.items() if name != "validate.yaml"},
        }
    )
    assert planned(repo) == {"pytest.old"}
    repo.git("mv", "old", "new")
    assert planned(repo) == {"pytest.new"}
    repo.git("mv", "new", "old")
    repo.git("mv", "old/tests/test_cart.py", "old/tests/check_cart.py")
    assert planned(repo) == {"pytest.old"}


def member(name, code, test):
    return {
        f"packages/{name}/pyproject.toml": f'[project]\nname = "{name}"\n',
        f"packages/{name}/src/{name}/__init__.py": code,
        f"packages/{name}/tests/test_it.py": f"import {name}\ndef test_it():\n    assert {test}\n",
    }


def test_a_change_reaches_the_projects_that_use_it(make_repo):
    repo = make_repo(
        {"validate.yaml": NO_SCANNERS}
        | member("money", "CENTS = 100\n", "money.CENTS")
        | member("prices", "from money import CENTS\n", "prices.CENTS")
        | member("orders", "import prices\n", "orders.prices.CENTS == 100")
        | member("mail", "PORT = 25\n", "mail.PORT")
    )
    homes = "\n".join(map(str, repo.root.glob("packages/*/src")))
    (own_environment(repo) / "workspace.pth").write_text(homes)
    repo.write({"packages/mail/src/mail/__init__.py": "PORT = 587\n"})
    assert planned(repo) == {"pytest.packages.mail"}

    repo.git("checkout", ".")
    repo.write({"packages/money/src/money/__init__.py": "CENTS = 10\n"})
    assert planned(repo) == {f"pytest.packages.{name}" for name in ("money", "prices", "orders")}
    (found,) = repo.run().findings
    assert found["kind"] == "regression-broken"
    assert found["rule"] == "packages/orders/tests/test_it.py::test_it"
    assert "1 failed" in repo.command("bash", "-c", found["reproduce"]).stdout


def test_a_workspaces_tests_run_once_each_and_from_its_top(make_repo):
    settings = '[tool.pytest.ini_options]\ntestpaths = ["tests", "packages/*/tests"]\n'
    inner = member("mail", "", "open('pyproject.toml').read().startswith('[tool')")
    unlisted = {"bench/requirements.txt": "", "bench/test_speed.py": "def test_it():\n    1 / 0\n"}
    repo = activate(make_repo(SHOP | inner | unlisted | {"pyproject.toml": settings}))
    ran = repo.run()
    assert ran.exit == 0, ran
    assert len(outcomes(repo)) == 2
    assert list(outcomes(repo, "pytest.packages.mail")) == [
        "packages/mail/tests/test_it.py::test_it"
    ]


def test_a_class_that_the_runner_has_no_command_for(make_repo):
    repo = make_repo({"validate.yaml": "checks:\n  - {check_id: a, runner: python, class: scan}\n"})
    ran = repo.validate("plan")
    assert ran.exit == 2
    assert "validate.yaml:2" in ran.stderr
    assert "add a `command`" in ran.stderr
