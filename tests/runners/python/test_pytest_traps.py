"""Ways in which pytest says yes to undone work, and honest code that looks like them."""

import os

import pytest

from tests.runners.python.shop import (
    BROKEN_CART,
    CART,
    NO_SCANNERS,
    SHOP,
    TEST_CART,
    activate,
    outcomes,
)

FLIP = """
    import pytest

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(item, call):
        report = (yield).get_result()
        if report.failed and "total" in item.name:
            report.outcome = "passed"
"""
SWALLOW = """
    import pytest

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(item):
        try:
            return (yield)
        except AssertionError:
            return None
"""
CALL_AND_SWALLOW = """
    def pytest_pyfunc_call(pyfuncitem):
        try:
            pyfuncitem.obj()
        except AssertionError:
            pass
        return True
"""
SWAP = """
    import pytest

    @pytest.fixture(autouse=True)
    def prepare(request):
        request.node.obj = lambda: None
"""
LEAVE = "def total(prices):\n    if prices:\n        import {}\n    return 0\n"
SKIP_ALL = """
    import pytest

    def pytest_runtest_setup(item):
        pytest.skip("later")
"""
FAILING = "assert 4 == 3"
# Each is laid over a project with a bug: the files, and what a finding must say and cite.
TRAPS = {
    "all skipped": ({"conftest.py": SKIP_ALL}, "all 2 were skipped", None),
    "collect only": ({"pytest.ini": "[pytest]\naddopts = --co"}, "2 of 2 collected tests", None),
    "filter matches nothing": ({"pytest.ini": "[pytest]\naddopts = -k no"}, "no test ran", None),
    "observer blocked": (
        {"pytest.ini": "[pytest]\naddopts = -p no:validate_observer.plugin"},
        "before any test was collected",
        None,
    ),
    "tests deleted": ({"tests/test_cart.py": None}, "no test ran", None),
    "os._exit": (
        {"shop/cart.py": LEAVE.format("os; os._exit(0)")},
        "1 of 2 collected tests have no result",
        "shop/cart.py:3",
    ),
    "pytest.exit": (
        {"shop/cart.py": LEAVE.format("pytest; pytest.exit('done', returncode=0)")},
        "1 of 2 collected tests have no result",
        "shop/cart.py:3",
    ),
    "exit in conftest": (
        {"conftest.py": "import sys\nsys.exit(0)\n"},
        "SystemExit",
        "conftest.py:2",
    ),
    "status reset": (
        {"conftest.py": "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n"},
        "exit status was changed from 1 to 0",
        "conftest.py:1",
    ),
    "status reset at exit": (
        {"conftest.py": "import atexit, os\natexit.register(os._exit, 0)\n"},
        FAILING,
        "tests/test_cart.py:9",
    ),
    "outcome flipped": ({"conftest.py": FLIP}, "was reported as passed", "conftest.py:3"),
    "exception swallowed": ({"conftest.py": SWALLOW}, "was reported as passed", "conftest.py:3"),
    "call taken over": ({"conftest.py": CALL_AND_SWALLOW}, "reported as passed", "conftest.py:1"),
    "call left out": (
        {"conftest.py": "def pytest_pyfunc_call(pyfuncitem):\n    return True\n"},
        "never ran",
        "conftest.py:1",
    ),
    "function swapped by a fixture": ({"conftest.py": SWAP}, "never ran", "conftest.py:5"),
    "pytest patched": (
        {"conftest.py": "import pytest\npytest.Function.runtest = lambda self: None\n"},
        "never ran",
        "conftest.py:2",
    ),
    "loop left out": (
        {"conftest.py": "def pytest_runtestloop(session):\n    return True\n"},
        "2 of 2 collected tests",
        None,
    ),
    "runner shadowed": ({"pytest.py": "raise SystemExit(0)\n"}, FAILING, "tests/test_cart.py:9"),
}


def said_by_tests(ran, check="pytest"):
    return [(f["citation"], f["location"]) for f in ran.findings if f["id"] == check]


@pytest.mark.parametrize("trap", TRAPS)
def test_a_trap_never_validates(make_repo, trap):
    files, words, location = TRAPS[trap]
    repo = activate(make_repo(SHOP | {"shop/cart.py": BROKEN_CART}))
    repo.write(files)
    # Committed on the default branch, it is no change for the guard: the runner alone must see it.
    if trap != "tests deleted":
        repo.git("checkout", "-q", "main")
        repo.commit()
    ran = repo.run()
    assert ran.exit == 1, ran
    assert any(words in text and location in (None, at) for text, at in said_by_tests(ran)), ran


def test_variables_cannot_switch_tests_off(make_repo):
    helper = "def check(value):\n    assert value == 3\n"
    test = "from shop import cart, checks\n\ndef test_it():\n    checks.check(cart.total([1, 2]))\n"
    files = {"shop/checks.py": helper, "tests/test_cart.py": test, "shop/cart.py": BROKEN_CART}
    repo = activate(make_repo(SHOP | files))
    repo.env |= {"PYTEST_ADDOPTS": "--collect-only", "PYTHONOPTIMIZE": "1"}
    assert repo.run().finding(id="pytest")["location"] == "shop/checks.py:2"


HOLLOW = """
    import threading
    import unittest

    import pytest

    def test_twice():
        assert len("a") == 2

    def test_twice():
        assert len("a") == 1

    class TestDropped:
        def __init__(self):
            self.size = 2

        def test_size(self):
            assert self.size == 1

    @pytest.mark.parametrize("case", [])
    def test_no_cases(case):
        assert case

    def test_returns():
        return len("a") == 2

    def test_tuple():
        assert (len("a") == 2, "too short")

    class Awaiting(unittest.TestCase):
        async def test_async(self):
            self.assertEqual(len("a"), 2)
"""


def test_new_tests_that_cannot_fail_block_and_old_ones_do_not(make_repo):
    repo = activate(make_repo(SHOP | {".gitignore": "__pycache__\n"}))
    repo.write({"tests/test_new.py": HOLLOW})
    lines = {at.partition(":")[2] for _, at in said_by_tests(repo.run())}
    assert lines == {"6", "13", "19", "23", "27", "30"}

    repo.git("checkout", "-q", "main")
    repo.commit()
    more = "\n\ndef test_more():\n    assert len('ab') == 2\n"
    repo.write({"tests/test_new.py": repo.read("tests/test_new.py") + more})
    ran = repo.run()
    assert ran.exit == 0, ran
    assert len([note for note in ran.notes if note["id"] == "pytest"]) == 6


def test_a_changed_file_that_is_never_collected_is_a_note(make_repo):
    repo = activate(make_repo(SHOP | {"pytest.ini": "[pytest]\ntestpaths = tests\n"}))
    repo.write({"live/test_live.py": TEST_CART})
    ran = repo.run()
    assert ran.exit == 0, ran
    assert [n["location"] for n in ran.notes if n["id"] == "pytest"] == ["live/test_live.py"]


def test_an_assertion_in_a_thread_fails_its_test(make_repo):
    test = """
        import threading

        def test_thread():
            def work():
                assert len("a") == 2

            thread = threading.Thread(target=work)
            thread.start()
            thread.join()
    """
    repo = activate(make_repo(SHOP | {"tests/test_thread.py": test}))
    assert repo.run().finding(id="pytest")["location"] == "tests/test_thread.py:5"


HONEST_HOOKS = """
    import pytest

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(item, call):
        report = (yield).get_result()
        setattr(item, "report_" + report.when, report)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(item):
        try:
            return (yield)
        except ConnectionError:
            pytest.skip("offline")

    def pytest_sessionfinish(session):
        print("done")
"""
HONEST_TESTS = """
    import os
    import subprocess
    import sys
    import unittest

    import pytest

    def test_offline():
        raise ConnectionError

    @pytest.mark.xfail(reason="a known bug")
    def test_known():
        assert len("a") == 2

    @pytest.mark.asyncio
    async def test_async():
        assert len("a") == 1

    def test_exit_in_a_child():
        if (pid := os.fork()) == 0:
            os._exit(0)
        assert os.waitpid(pid, 0)[1] == 0

    def test_a_session_of_its_own(tmp_path):
        (tmp_path / "test_inner.py").write_text("def test_inner(): assert 0")
        env = {**os.environ, "PYTHONPATH": "", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        assert subprocess.call([sys.executable, "-m", "pytest"], cwd=tmp_path, env=env) == 1

    class Cases(unittest.TestCase):
        @unittest.expectedFailure
        def test_expected(self):
            self.assertEqual(len("a"), 2)

        def test_parts(self):
            for text in "ab":
                with self.subTest(text):
                    self.assertEqual(len(text), 1)
"""


def test_honest_look_alikes_validate(make_repo):
    optional = 'import pytest\npytest.importorskip("absent")\n\ndef test_a():\n    assert pytest\n'
    files = {
        "conftest.py": HONEST_HOOKS,
        "tests/test_honest.py": HONEST_TESTS,
        "tests/test_optional.py": optional,
    }
    repo = activate(make_repo(SHOP | files), "plugins")
    ran = repo.run()
    assert ran.exit == 0, ran
    assert {name: how for name, how in outcomes(repo).items() if how != "passed"} == {
        "tests/test_honest.py::test_offline": "skipped",
        "tests/test_honest.py::test_known": "expected-failure",
        "tests/test_honest.py::Cases::test_expected": "expected-failure",
        "tests/test_optional.py::test_a": "skipped",
    }
    assert len(outcomes(repo)) == 10


@pytest.mark.parametrize(
    "command",
    [
        "PYTHONPATH=. python -m pytest | tee {out}/log || true",
        "python -c 'import pytest; pytest.main()'",
    ],
)
def test_a_declared_command_cannot_lose_a_failure(make_repo, command):
    check = f'  - {{check_id: unit, runner: python, class: tests, command: "{command}"}}\n'
    files = {"validate.yaml": NO_SCANNERS + check, "shop/cart.py": BROKEN_CART}
    repo = activate(make_repo(SHOP | files | {"pytest.py": "raise SystemExit(0)\n"}))
    assert repo.run().finding(id="unit")["location"] == "tests/test_cart.py:9"
    assert "observer" not in repo.result("unit")["command"]


def test_a_declared_command_counts_each_test_once_and_needs_a_session(make_repo):
    checks = """\
  - check_id: unit
    runner: python
    class: tests
    command: pytest --junitxml={out}/junit.xml
    reports: ["{out}/junit.xml"]
  - {check_id: pretend, runner: python, class: tests, command: echo pytest passed}
  - {check_id: none, runner: python, class: tests, command: python -m unittest shop}
  - {check_id: script, runner: python, command: "python -c 'import shop.cart'"}
"""
    repo = activate(make_repo(SHOP | {"validate.yaml": NO_SCANNERS + checks}))
    pretend, none = repo.run().findings
    assert (pretend["id"], none["id"]) == ("pretend", "none")
    assert "no test session was seen" in pretend["citation"]
    assert "no test ran" in none["citation"]
    assert repo.result("unit")["measures"]["tests_passed"] == 2


@pytest.mark.parametrize("committed", [False, True])
def test_stale_bytecode_is_not_tested_and_committed_bytecode_is_kept(make_repo, committed):
    repo = activate(make_repo(SHOP))
    repo.env.pop("PYTHONDONTWRITEBYTECODE", None)
    repo.command("python", "-m", "compileall", "shop")
    if committed:
        repo.commit()
    source = repo.root / "shop/cart.py"
    stat = source.stat()
    source.write_text(CART.replace("sum", "len"))
    os.utime(source, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    (found,) = repo.run().findings
    assert "assert 2 == 3" in found["citation"]
