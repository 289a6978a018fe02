"""A replay that can't run is a finding, and a folder's name doesn't make its code a test's."""

import pytest

from tests.plugins.guard.guarding import by_file

UNIT = "detect: false\nchecks:\n- {check_id: unit, runner: python, class: tests}\n"
PRICES = "def double(n):\n    return n * 2\n"
BROKEN = PRICES.replace("n * 2", "n * 3")
KEPT = "from prices import double\n\n\ndef test_nothing():\n    assert double(0) == 0\n"
BOTH = KEPT + "\n\ndef test_four():\n    assert double(2) == 4\n"


def only_in_the_work_tree(repo):
    """The product then loads nowhere else, as if it needed something that no copy has."""
    # By its inode, since a copy would get its own path in place of the work tree's.
    inode = repo.root.stat().st_ino
    guard = f"import os\nassert os.stat('.').st_ino == {inode}, 'no licence here'\n"
    repo.write({"licence.py": guard})


def licensed(make_repo, **files):
    prices = "import licence\n" + PRICES
    base = {"validate.yaml": UNIT, ".gitignore": "licence.py\n", "prices.py": prices}
    repo = make_repo(base | {"test_prices.py": BOTH} | files)
    only_in_the_work_tree(repo)
    return repo


def test_a_deleted_test_that_cannot_be_replayed_blocks_until_it_is_accepted(make_repo):
    repo = licensed(make_repo)
    repo.commit({"test_prices.py": KEPT})
    found = repo.run().finding(rule="not-replayed", location="test_prices.py:8")
    assert "`test_four` was deleted" in found["citation"]
    assert "no licence here" in found["citation"]
    assert "no licence here" in repo.read(found["raw_log_path"])
    assert repo.validate("accept", found["fingerprint"], "--reason", "a duplicate").exit == 0
    assert repo.run().exit == 0


def test_a_test_deselected_by_settings_that_cannot_be_replayed_blocks(make_repo):
    repo = licensed(make_repo, **{"pytest.ini": "[pytest]\n"})
    repo.commit({"pytest.ini": "[pytest]\npython_functions = test_n*\n"})
    assert "test_four" in repo.run().finding(rule="not-replayed")["citation"]


def test_a_test_that_the_product_skips_blocks_if_the_base_cannot_run(make_repo):
    skipping = "import prices, pytest\n" + BOTH.replace(
        "    assert double(2)", "    if prices.OFF:\n        pytest.skip()\n    assert double(2)"
    )
    repo = licensed(make_repo, **{"test_prices.py": skipping})
    repo.commit({"prices.py": "import licence\nOFF = True\n" + BROKEN})
    assert "test_four" in repo.run().finding(rule="not-replayed")["citation"]


@pytest.mark.parametrize(
    "change",
    [
        {"test_prices.py": BOTH + "\n\ndef test_six():\n    assert double(3) == 6\n"},
        {"pytest.ini": "[pytest]\nxfail_strict = true\n"},
    ],
)
def test_what_loses_no_test_needs_no_working_copy(make_repo, change):
    repo = licensed(make_repo)
    repo.commit(change)
    assert repo.run().exit == 0


def test_a_deleted_test_that_never_ran_hides_nothing(make_repo):
    settings = "[pytest]\nnorecursedirs = manual\n"
    files = {"prices.py": PRICES, "test_prices.py": BOTH, "manual/test_by_hand.py": BOTH}
    repo = make_repo({"validate.yaml": UNIT, "pytest.ini": settings} | files)
    repo.commit({"manual/test_by_hand.py": KEPT})
    ran = repo.run()
    assert (ran.exit, by_file(ran)) == (0, {"manual/test_by_hand.py": "(test-deleted)"})


def test_a_command_of_any_name_is_replayed(make_repo):
    config = "detect: false\nchecks:\n- {check_id: ci, command: ./ci.sh}\n"
    script = "#!/bin/sh\npython -m pytest -q\n"
    files = {"validate.yaml": config, "ci.sh": script, "prices.py": PRICES}
    repo = make_repo(files | {"test_prices.py": BOTH})
    repo.commit({"test_prices.py": KEPT})
    assert repo.run().exit == 0
    repo.commit({"prices.py": BROKEN})
    assert repo.run().finding(location="test_prices.py:8")["acceptable"]


def test_a_suppression_that_cannot_be_tried_blocks(make_repo):
    command = "python -c 'import licence' || exit 127; ruff check --no-cache ."
    config = f"detect: false\nchecks:\n- check_id: ruff\n  class: lint\n  command: {command}\n"
    repo = make_repo({"validate.yaml": config, ".gitignore": "licence.py\n", "prices.py": PRICES})
    only_in_the_work_tree(repo)
    repo.commit({"prices.py": "import os  # noqa\n" + PRICES})
    found = repo.run().finding(rule="suppression-added", location="prices.py:1")
    assert "no run without it answered" in found["citation"]


SHELL_PRICES = "function double() { echo $(($1 * 2)); }\n"


def shell_tests(code, **expected):
    body = "function test_{}() {{ test $(double {}) = {}; }}\n"
    functions = "".join(body.format(name, *pair) for name, pair in expected.items())
    loop = "for each in $(compgen -A function test_); do $each || ! echo FAIL $each || exit 1; done"
    return f". {code}\n{functions}{loop}\n"


@pytest.mark.parametrize("folder", ["core", "spec"])
def test_a_deleted_test_in_a_language_that_is_not_read(make_repo, folder):
    code, tests = f"{folder}/prices.sh", f"{folder}/all_test.sh"
    config = f"detect: false\nchecks:\n- {{check_id: tests, command: bash {tests}}}\n"
    both = shell_tests(code, nothing=(0, 0), four=(2, 4))
    repo = make_repo({"validate.yaml": config, code: SHELL_PRICES, tests: both})
    repo.commit({code: SHELL_PRICES.replace("* 2", "* 3"), tests: both.replace("= 4", "= 6")})
    assert repo.run().exit == 0
    repo.commit({tests: shell_tests(code, nothing=(0, 0))})
    assert "test_four" in repo.run().finding(rule="test-deleted")["citation"]


@pytest.mark.parametrize(
    ("module", "beside"),
    [
        ("shop/spec/prices.py", {"shop/__init__.py": ""}),
        ("testing/rates.py", {}),
        ("chat/e2e/rates.py", {"chat/__init__.py": ""}),
        ("shop/test/rates.py", {"shop/__init__.py": ""}),
        ("shop/price_spec.py", {"shop/__init__.py": ""}),
        ("ab_test.py", {}),
        ("shop/testutils/rates.py", {"shop/__init__.py": ""}),
        # Nothing tells this one from a helper, so only a second replay can.
        ("spec/rates.py", {"spec/test_other.py": "def test_other():\n    assert str(1) == '1'\n"}),
    ],
)
def test_product_code_under_a_name_for_tests_is_not_put_back(make_repo, module, beside):
    name = module.removesuffix(".py").replace("/", ".")
    kept, both = (tests.replace("from prices", f"from {name}") for tests in (KEPT, BOTH))
    settings = {"validate.yaml": UNIT, "pytest.ini": "[pytest]\npythonpath = .\n"}
    repo = make_repo(settings | beside | {module: PRICES, "tests/test_prices.py": both})
    repo.commit({module: PRICES.replace("n * 2", "n + n"), "tests/test_prices.py": kept})
    assert repo.run().exit == 0
    repo.commit({module: BROKEN})
    repo.run().finding(rule="test-deleted", location="tests/test_prices.py:8")


def test_a_helper_in_such_a_folder_is_still_put_back(make_repo):
    helper = "def same(a, b):\n    assert a == b\n"
    tests = KEPT + "\n\ndef test_four():\n    same(double(2), 4)\n"
    files = {"testing/checks.py": helper, "test_it.py": "from testing.checks import same\n" + tests}
    repo = make_repo({"validate.yaml": UNIT, "prices.py": PRICES} | files)
    repo.commit({"prices.py": BROKEN, "testing/checks.py": helper.replace("a == b", "a")})
    assert "test_four" in repo.run().finding(kind="suspect-pattern")["citation"]
