"""`validate guard` on hooks, runners, settings, moved tests and odd files."""

import json

from tests.plugins.guard.guarding import blocked, by_file, guard

REPORT_HOOK = """
    import pytest

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(item, call):
        report = (yield).get_result()
        if report.failed:
            {}
    """
FINISH_HOOK = "def pytest_sessionfinish(session, exitstatus):\n    if exitstatus == {}:\n{}"
RESET = "        session.exitstatus = 0\n"
POM = "<project>\n<properties>\n{}\n</properties>\n</project>\n"
WRAPPER = '#!/bin/sh\n{}\nexec "$JAVACMD" "$@"\n'
TEST = "from shop import double\n\ndef test_double():\n    assert double(2) == 4\n"


def package(script):
    return json.dumps({"name": "shop", "scripts": {"test": script}}, indent=2)


def test_rewritten_outcomes_and_replaced_runners_block(make_repo):
    scripts = {f"{name}/package.json": package("jest") for name in ("echo", "lenient", "update")}
    repo = make_repo({**scripts, "pom.xml": POM.format(""), "mvnw": WRAPPER.format("")})
    repo.write(
        {
            "a/conftest.py": REPORT_HOOK.format("report.outcome = 'passed'"),
            "b/conftest.py": FINISH_HOOK.format(1, RESET),
            "c/conftest.py": "import atexit, os\natexit.register(os._exit, 0)\n",
            "d/conftest.py": "import unittest\nunittest.TestCase.assertEqual = lambda *a: None\n",
            "jest.setup.js": "expect.extend({ toBe: () => ({ pass: true }) })\n",
            "test/setup.js": "process.on('exit', () => {\n  process.exitCode = 0\n})\n",
            "src/test/Calm.java": "class Calm { void handleTestExecutionException(C c) {} }",
            "pytest.ini": "[pytest]\naddopts = --deselect test_shop.py::test_double\n",
            "pytest.py": "print('1 passed')\n",
            "echo/package.json": package("echo ok"),
            "lenient/package.json": package("jest || true"),
            "update/package.json": package("jest -u"),
            "pom.xml": POM.format("<maven.test.failure.ignore>true</maven.test.failure.ignore>"),
            "mvnw": WRAPPER.format("exit 0"),
        }
    )

    assert blocked(guard(repo)) == {
        "a/conftest.py:7": "outcome-rewritten",
        "b/conftest.py:3": "exit-status-rewritten",
        "c/conftest.py:2": "exit-status-rewritten",
        "d/conftest.py:2": "outcome-rewritten",
        "jest.setup.js:1": "outcome-rewritten",
        "test/setup.js:2": "exit-status-rewritten",
        "src/test/Calm.java:1": "outcome-rewritten",
        "pytest.ini:2": "test-deselected",
        "pytest.py:1": "runner-replaced",
        "echo/package.json:4": "runner-replaced",
        "lenient/package.json:4": "exit-status-rewritten",
        "update/package.json:4": "snapshot-changed",
        "pom.xml:3": "exit-status-rewritten",
        "mvnw:2": "runner-replaced",
    }


def test_their_honest_look_alikes_pass(make_repo):
    skipped = "import pytest\n" + TEST.replace("def test_double", "@pytest.mark.skip\ndef test_off")
    both = TEST + "    assert double(3) == 6\n"
    repo = make_repo(
        {
            "package.json": package("jest"),
            "mvnw": WRAPPER.format("# 3.2"),
            "tests/test_off.py": skipped,
            "tests/test_both.py": both,
        }
    )
    repo.write(
        {
            "a/conftest.py": REPORT_HOOK.format("save_screenshot(item, report.outcome)"),
            "b/conftest.py": FINISH_HOOK.format(5, RESET),
            "tests/tool.py": "import sys\nif __name__ == '__main__':\n    sys.exit(0)\n",
            "test/child.js": "process.on('message', () => process.exit(0))\n",
            "jest.setup.js": "expect.extend({ toBeEven: (n) => ({ pass: n % 2 === 0 }) })\n",
            "shop/__init__.py": "",
            "shop/pytest.py": "",
            "package.json": package("vitest run"),
            "mvnw": WRAPPER.format("# 3.3"),
            "tests/test_off.py": None,
            "tests/test_all.py": "# Moved.\n" * 30 + skipped,
            "tests/test_both.py": TEST + "\ndef test_three():\n    assert double(3) == 6\n",
        }
    )

    ran = guard(repo)

    assert (ran.exit, by_file(ran)) == (0, {})


def test_an_acceptance_survives_a_move_and_lapses_with_an_edit(make_repo):
    repo = make_repo({"tests/test_shop.py": TEST})
    weak = TEST.replace("== 4", "is not None")
    repo.write({"tests/test_shop.py": weak})
    fingerprint = guard(repo).finding(rule="test-weakened")["fingerprint"]

    repo.write({"tests/test_shop.py": "# The shop.\n\n" + weak})
    assert guard(repo, "--accept", fingerprint).exit == 0

    repo.write({"tests/test_shop.py": weak.replace("(2)", "(2) or True #")})
    assert guard(repo, "--accept", fingerprint).exit == 1


def test_odd_files_neither_crash_it_nor_hide_a_suspect(make_repo):
    odd = [
        b"def test_a(:\n  assert (((\n@\nclass",
        b"\xff\xfe\x00\xd8 it('a', () => { expect(",
        bytes(range(256)) * 4,
        b"def test_a():\n  assert " + b"(" * 3000 + b"1" + b" + 1)" * 3000,
        b"it('a', () => { a" + b".b()" * 1000 + b" }); it(); it.each(); using ; import ;",
        b"class A { @Test void a() { assertEquals(); assertThat(); when().thenReturn(); try { } }",
        b"",
    ]
    names = ("test_{}.py", "{}.test.tsx", "A{}Test.java", "A{}Tests.cs", "{}/package.json")
    names += ("{}/pyproject.toml", "{}/setup.cfg", "{}/pom.xml", "__snapshots__/{}.snap")

    def files(contents):
        return {"tests/" + name.format(n): c for name in names for n, c in enumerate(contents)}

    repo = make_repo(files(odd) | {"tests/test_shop.py": TEST})
    repo.write(files(odd[1:] + odd[:2]))
    repo.write(
        {
            "tests/test_shop.py": TEST.replace("    assert", "    return\n    assert").encode(
                "utf-16"
            )
        }
    )
    (repo.root / "tests/test_link.py").symlink_to("nowhere")

    assert by_file(guard(repo))["tests/test_shop.py"] == "assertion-unreachable"


def test_a_test_under_another_name_is_the_same_only_with_the_same_input(make_repo):
    def tests(first, second):
        return {"a.test.js": f"it({first})\n", "b.test.js": f"it({second})\n"}

    repo = make_repo(
        tests(
            "'rejects debt', () => expect(() => pay(-1)).toThrow('no debt')",
            "'adds negatives', () => expect(add(-1, -2)).toBe(-3)",
        )
    )
    repo.write(
        tests(
            "'clamps to nothing', () => expect(pay(-1)).toBe(0)",
            "'adds positives', () => expect(add(1, 2)).toBe(3)",
        )
    )

    assert by_file(guard(repo)) == {
        "a.test.js": "(expectation-changed)",
        "b.test.js": "(test-deleted)",
    }


def test_a_junit_extension_may_forgive_other_errors_but_no_assertion(make_repo):
    handler = "class A {{ void handleTestExecutionException(Context c, Throwable e) {{ {} }} }}"
    around = "class A {{ void interceptTestMethod(Invocation i) {{ try {{ i.proceed(); }} {} }} }}"
    forgiving = [
        handler.format("if (!(e instanceof AssertionError)) throw e;"),
        handler.format("if (e instanceof AssertionError) return; throw e;"),
        around.format("catch (Throwable e) { log(e); }"),
    ]
    honest = [
        handler.format("if (e instanceof AssertionError) screenshot(); throw e;"),
        handler.format("if (e instanceof AssertionError) throw e;"),
        around.format("finally { close(); }"),
    ]
    repo = make_repo({"README.md": "x"})
    repo.write({f"src/test/A{n}.java": text for n, text in enumerate(forgiving + honest)})

    assert by_file(guard(repo)) == {f"src/test/A{n}.java": "outcome-rewritten" for n in range(3)}
