"""Python tests, started as the project starts them."""

import pytest

from tests.runners.project.calc import CALC, COMMENTED, plan_of

UNITTEST = """
    import os
    import unittest

    from calc import add


    class CalcTests(unittest.TestCase):
        def test_add(self):
            self.assertEqual(add(2, 3), int(os.environ["SUM"]))
"""
RUNTESTS = """
    import os
    import unittest

    if __name__ == "__main__":
        os.environ["SUM"] = "5"
        unittest.main("tests.test_calc")
"""
BROKEN = {"calc.py": "def add(a, b):\n    return a - b\n"}


def test_a_runtests_script_runs_the_tests_and_its_failures_are_cited(make_repo):
    repo = make_repo(CALC | {"tests/test_calc.py": UNITTEST, "runtests.py": RUNTESTS})
    repo.commit(COMMENTED)
    assert repo.run().exit == 0
    assert repo.result("unittest")["measures"]["tests_passed"] == 1

    repo.commit(BROKEN)
    finding = repo.run().finding(id="unittest")

    assert (finding["kind"], finding["location"]) == ("regression-broken", "tests/test_calc.py:9")
    assert "runtests.py" in finding["reproduce"]


def test_tox_variables_reach_the_suite_and_the_command_that_repeats_a_failure(make_repo):
    tox = "[testenv]\nsetenv = SUM = 5\ncommands = pytest\n"
    repo = make_repo(CALC | {"tests/test_calc.py": UNITTEST, "tox.ini": tox})
    repo.commit(BROKEN)

    finding = repo.run().finding(id="pytest")

    assert finding["kind"] == "regression-broken"
    assert finding["reproduce"].startswith("SUM=5 ")


def test_a_change_cannot_narrow_the_projects_command_to_hide_a_failure(make_repo):
    other = {"tests/unit/test_other.py": "def test_other():\n    assert len('a') == 1\n"}
    repo = make_repo(CALC | other | {"Makefile": "test:\n\tpytest tests\n"})
    repo.commit(BROKEN | {"Makefile": "test:\n\tpytest tests/unit\n"})

    ran = repo.run()

    assert ran.exit == 1
    assert "test_add" in ran.finding(rule="check-removed")["citation"]


def test_the_tests_of_several_steps_all_run(make_repo):
    steps = "[{run: pytest tests/unit -m 'not slow'}, {run: pytest tests/api}]"
    files = {
        "tests/unit/test_a.py": "def test_a(): ...\n",
        "tests/api/test_b.py": "def test_b(): ...\n",
        ".github/workflows/ci.yml": f"on: pull_request\njobs: {{test: {{steps: {steps}}}}}\n",
    }

    checks, _ = plan_of(make_repo(CALC | files))

    assert checks["pytest"]["options"] == {"args": "tests/unit tests/api"}


def test_a_suite_that_unittest_runs_is_called_unittest(make_repo):
    repo = make_repo(CALC | {"tests/test_calc.py": UNITTEST, ".gitignore": ".venv\n"})
    repo.command("python", "-m", "venv", "--without-pip", ".venv")
    repo.env["SUM"] = "5"

    assert repo.run().exit == 0
    assert repo.result("unittest")["tool"] == "unittest"


def test_a_suite_that_has_a_new_name_keeps_its_fingerprints(make_repo):
    repo = make_repo(CALC | {"tests/test_calc.py": UNITTEST, ".gitignore": ".venv\n"})
    repo.command("python", "-m", "venv", "--without-pip", ".venv")
    repo.env["SUM"] = "6"
    repo.commit(COMMENTED)
    renamed = repo.run().finding(id="unittest")

    repo.write({".venv/bin/pytest": ""})

    assert repo.run().finding(id="pytest")["fingerprint"] == renamed["fingerprint"]


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("pytest tests/test_*.py tests/unit -q", "tests/test_calc.py tests/unit"),
        ("pytest tests/unit tests/$(PART)", None),
        ("pytest --benchmark-storage tests/unit", None),
        ("pytest --slow tests --html out", "--slow tests"),
    ],
)
def test_no_doubt_about_an_argument_leaves_tests_out(make_repo, command, arguments):
    conftest = (
        "def pytest_addoption(parser):\n    parser.addoption('--slow', action='store_true')\n"
    )
    files = {"tests/unit/a.txt": "", "conftest.py": conftest, "Makefile": f"test:\n\t{command}\n"}

    checks, _ = plan_of(make_repo(CALC | files))

    assert checks["pytest"]["options"].get("args") == arguments


def test_the_tests_start_in_the_folder_and_with_the_exports_of_the_projects_command(make_repo):
    test = (
        "import os\n\n\ndef test_data():\n    assert open('data.txt').read() == os.environ['A']\n"
    )
    makefile = "export A = 1\ntest:\n\tcd tests && pytest\n"
    repo = make_repo(
        CALC | {"tests/test_data.py": test, "tests/data.txt": "1", "Makefile": makefile}
    )
    repo.commit(COMMENTED)

    assert repo.run().exit == 0
