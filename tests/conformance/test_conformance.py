"""The conformance suite on every built-in runner, each on its smallest project."""

# ruff: noqa: RUF012
import os

import pytest
import yaml

from tests.runners.dotnet import solution
from tests.runners.dotnet.conftest import FROM_RECIPE, SDK_VARIABLES
from tests.runners.frontend.vite_app import link_packages
from tests.runners.go import projects as go
from tests.runners.java import shop
from tests.runners.java.conftest import QUICK_JVM
from tests.runners.lint.loopback import serving
from tests.runners.node.projects import manifest
from tests.runners.python.shop import NO_SCANNERS
from tests.runners.rust import crates
from tests.runners.sonar.stand_ins import KEY, SCANNER, TOKEN, Sonar, condition, issue
from tests.runners.surface.products import product, require_browser
from validate_core.host.registry import installed
from validate_core.testing import RunnerConformance


def test_every_built_in_runner_has_a_conformance_class():
    built_in = {
        name
        for name, runner in installed().runners.items()
        if type(runner).__module__.startswith(("validate_runners.", "validate_plugins."))
    }
    covered = {suite.runner for name, suite in globals().items() if name.startswith("Test")}
    assert built_in == covered


def pytest_file(*bodies):
    """The first body is on line 4."""
    tests = "".join(f"def test_{n}():\n    {body}\n" for n, body in enumerate(bodies))
    return {"test_sum.py": f"import os, time\nTWO = 1 + 1\n{tests}"}


class PytestSamples(RunnerConformance):
    project = pytest_file("assert TWO == 2")
    failing = pytest_file("assert TWO == 3")
    failing_at = "test_sum.py:4"
    no_tests = pytest_file()
    hanging = pytest_file("time.sleep(60)")
    crashing = pytest_file("assert TWO == 2", "os._exit(0)")
    timeout = 1


class TestPython(PytestSamples):
    runner = "python"
    tools = ("python3", "python")
    project = {**PytestSamples.project, "validate.yaml": NO_SCANNERS}


class TestCommand(PytestSamples):
    runner = "command"
    tools = ("pytest",)
    detects = False
    declared = {"command": "pytest --junitxml={out}/junit.xml", "reports": ["{out}/junit.xml"]}


class ClaimRunner(RunnerConformance):
    detects = False

    def _ask_doctor(self, repo):
        """Its checks come from a board or a profile, which `validate doctor` doesn't read."""


class TestBoardCommand(ClaimRunner, PytestSamples):
    runner = "board-command"
    tools = ("pytest",)
    # A failure is cited where the command is declared: at its task.
    failing_at = None
    declared = {"class": "gate", "command": "pytest"}


class TestBuilderGate(ClaimRunner, PytestSamples):
    runner = "builder-gate"
    tools = ("pytest",)
    declared = {"command": "pytest", "options": {"gate": "3"}}


class TestBuilderProbe(ClaimRunner):
    runner = "builder-probe"
    tools = ("grep",)
    declared = {
        "class": "gate",
        "command": "grep -Hn TODO app.txt",
        "options": {"expected": "no matches"},
    }
    project = {"app.txt": "done\n"}
    failing = {"app.txt": "done\nTODO\n"}
    failing_at = "app.txt:2"
    no_tests = {"app.txt": None, "other.txt": ""}
    hanging = crashing = None


class TestLint(RunnerConformance):
    runner = "lint"
    # ruff is installed with validate, so it is never missing.
    tools = None
    declared = {"class": "lint"}
    project = {"app.py": "LIMIT = 3\n"}
    failing = {"app.py": "LIMIT = 3\nprint(missing)\n"}
    failing_at = "app.py:2"
    no_tests = {"app.py": None, "other.txt": ""}
    hanging = None
    crashing = {"ruff.toml": "select = 3\n"}


class TestSource(RunnerConformance):
    runner = "source"
    tools = hanging = crashing = None
    declared = {"class": "lint"}
    project = {
        "app.py": "LIMIT = 3\n",
        "validate.yaml": "detect: false\n",
        "quality.md": "## Gates\n\n|Dimension|Bar|How checked|\n|-|-|-|\n|Dead code|none||\n",
    }
    failing = {"app.py": "LIMIT = 3\ndef spare():\n    return LIMIT\n"}
    failing_at = "app.py:2"
    no_tests = {"app.py": None, "other.txt": ""}


class TestProject(RunnerConformance):
    runner = "project"
    tools = ("grep",)
    declared = {"class": "gate", "command": "grep -qx ok state.txt"}
    project = {"Makefile": "check:\n\tgrep -qx ok state.txt\n", "state.txt": "ok\n"}
    failing = {"state.txt": "broken\n"}
    # The command prints nothing, and a declared one has no origin to cite.
    failing_at = no_tests = hanging = crashing = None


class TestDocs(RunnerConformance):
    runner = "docs"
    # It starts no process.
    tools = hanging = crashing = None
    detects = False
    declared = {"class": "lint"}
    project = {"README.md": "See [the notes](notes.txt).\n", "notes.txt": ""}
    failing = {"notes.txt": None}
    failing_at = "README.md:1"
    no_tests = {"README.md": None}


def node_tests(*bodies):
    """The first body is on line 3."""
    tests = "".join(f"test('{n}', async () => {{ {body} }});\n" for n, body in enumerate(bodies))
    head = "import assert from 'node:assert';\nimport { test } from 'node:test';\n"
    return {"sum.test.mjs": head + tests}


PASSES, FAILS = "assert.equal(1 + 1, 2);", "assert.equal(1 + 1, 3);"
SLEEPS = "await new Promise((wake) => setTimeout(wake, 60000));"


class TestNode(RunnerConformance):
    runner = "node"
    tools = ("node",)
    project = {"package.json": manifest("node --test"), "validate.yaml": NO_SCANNERS}
    project |= node_tests(PASSES)
    failing = node_tests(FAILS)
    failing_at = "sum.test.mjs:3"
    no_tests = {"sum.test.mjs": None}
    hanging = node_tests(SLEEPS)
    crashing = node_tests(PASSES, "process.exit(0);")
    timeout = 1


def playwright_tests(*bodies):
    """No test takes a `page`, so no browser starts."""
    (source,) = node_tests(*bodies).values()
    return {"sum.spec.mjs": source.replace("node:test", "@playwright/test")}


@pytest.mark.slow
class TestFrontend(RunnerConformance):
    runner = "frontend"
    tools = ("node",)
    project = {
        ".gitignore": "node_modules\n",
        "validate.yaml": NO_SCANNERS,
        "package.json": "{}",
        "playwright.config.mjs": "export default {};\n",
        **playwright_tests(PASSES),
    }
    failing = playwright_tests(FAILS)
    failing_at = "sum.spec.mjs:3"
    no_tests = playwright_tests()
    hanging = playwright_tests(SLEEPS)
    crashing = playwright_tests(PASSES, "process.exit(0);")

    def prepare(self, repo):
        link_packages(repo.root)


def page(html, **surface):
    return product("web_dashboard", {"/": html}, **surface)


@pytest.mark.slow
class TestSurface(RunnerConformance):
    runner = "surface"
    tools = ("chromium",)
    declared = {"class": "gate"}
    project = {**page("<script src='/app.js'></script><h1>Shop</h1>"), "app.js": "let open = 1;\n"}
    failing = {"app.js": "let orders;\norders.length;\n"}
    failing_at = "app.js:2"
    no_tests = {"routes.json": "{}"}
    hanging = {"app.py": "import time\ntime.sleep(60)\n"}
    crashing = {**page("", start_timeout=1), "app.py": "raise SystemExit(0)\n"}
    timeout = 1

    def prepare(self, repo):
        require_browser()
        repo.env["VALIDATE_CHROMIUM"] = "chromium"


def migration(script):
    return {"migrations/2_next.sql": script}


class TestSql(RunnerConformance):
    runner = "sql"
    # SQLite comes with Python.
    tools = None
    declared = {"class": "gate"}
    project = {
        "migrations/1_users.sql": "CREATE TABLE users (id INTEGER PRIMARY KEY AUTOINCREMENT);\n"
    }
    failing = migration("SELECT 1;\nALTER TABLE orders ADD total INT;\n")
    failing_at = "migrations/2_next.sql:2"
    no_tests = {"migrations/1_users.sql": None, "other.txt": ""}
    hanging = migration("WITH n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n;\n")
    crashing = migration("SELECT 1;\n.quit\nALTER TABLE orders ADD total INT;\n")
    timeout = 1


class TestSonar(RunnerConformance):
    """A fake scanner, and a fake server on loopback whose answer depends on `app.txt`."""

    runner = "sonar"
    tools = ("sonar-scanner",)
    declared = {"class": "scan"}
    project = {"sonar-project.properties": f"sonar.projectKey={KEY}\n", "app.txt": "good\n"}
    failing = {"app.txt": "good\nbug\n"}
    failing_at = "app.txt:2"
    no_tests = {"app.txt": "no gate\n"}
    hanging = {"app.txt": "queued\n"}
    crashing = {"app.txt": "cancelled\n"}
    timeout = 1

    @pytest.fixture(autouse=True)
    def service(self, tmp_path, monkeypatch):
        scanner = tmp_path / "bin/sonar-scanner"
        scanner.parent.mkdir()
        scanner.write_text(SCANNER)
        scanner.chmod(0o755)
        monkeypatch.setenv("PATH", str(scanner.parent), prepend=os.pathsep)
        with serving(self.answer) as self.url:
            yield

    def prepare(self, repo):
        self.repo = repo
        repo.env = {name: value for name, value in repo.env.items() if "SONAR" not in name}
        repo.env |= {"SONAR_TOKEN": TOKEN, "SONAR_HOST_URL": self.url}

    def answer(self, request, body):
        server, last_line = Sonar(), self.repo.read("app.txt").splitlines()[-1]
        server.states = [{"queued": "PENDING", "cancelled": "CANCELED"}.get(last_line, "SUCCESS")]
        if last_line == "no gate":
            server.gate = {"status": "NONE"}
        elif last_line == "bug":
            failed = condition("new_bugs", "GT", "0", "1", "ERROR")
            server.gate, server.issues = {"status": "ERROR", "conditions": [failed]}, [issue(2)]
        return server(request, body)


JAVA_TEST = "src/test/java/shop/PriceTest.java"


def second_java_test(body):
    test = f"    @Test void later() throws Exception {{ {body} }}\n}}\n"
    return {JAVA_TEST: shop.PRICE_TEST.removesuffix("}\n") + test}


@pytest.mark.slow
class TestJava(RunnerConformance):
    runner = "java"
    tools = ("mvn",)
    project = {
        "validate.yaml": NO_SCANNERS,
        "pom.xml": shop.root_pom(modules=()),
        "src/main/java/shop/Price.java": shop.PRICE,
        JAVA_TEST: shop.PRICE_TEST,
    }
    failing = second_java_test("assertEquals(4, Price.half(10));")
    failing_at = f"{JAVA_TEST}:12"
    no_tests = {JAVA_TEST: None}
    hanging = second_java_test("Thread.sleep(60000);")
    crashing = second_java_test("System.exit(0);")

    def prepare(self, repo):
        repo.env["JAVA_TOOL_OPTIONS"] = QUICK_JVM


@pytest.mark.slow
class TestGo(RunnerConformance):
    runner = "go"
    tools = ("go",)
    project = go.CALC
    failing = {"calc.go": go.add("a - b")}
    failing_at = "calc_test.go:3"
    no_tests = {"calc_test.go": None}
    hanging = go.then("time", "time.Sleep(time.Minute)")
    crashing = go.then("syscall", "syscall.Exit(0)")

    def prepare(self, repo):
        repo.env |= go.GO_VARIABLES


def rust_tests(*bodies):
    """The first body is on line 2."""
    tests = "".join(f"#[test]\nfn test_{n}() {{ {body} }}\n" for n, body in enumerate(bodies))
    return {"src/lib.rs": tests}


class TestRust(RunnerConformance):
    runner = "rust"
    tools = ("cargo",)
    project = {
        **crates.package("sum", "[lib]\ndoctest = false\n"),
        **rust_tests("assert_eq!(1 + 1, 2)"),
    }
    failing = rust_tests("assert_eq!(1 + 1, 3)")
    failing_at = "src/lib.rs:2"
    no_tests = rust_tests()
    hanging = rust_tests("std::thread::sleep(std::time::Duration::from_secs(60))")
    crashing = rust_tests("assert_eq!(1 + 1, 2)", "std::process::exit(0)")


def second_dotnet_test(body):
    test = f"    [Mini.Check] public static void Later() {{ {body} }}\n}}\n"
    return {solution.PRICE_TESTS: solution.TESTS_SOURCE.removesuffix("}\n") + test}


@pytest.mark.slow
class TestDotnet(RunnerConformance):
    runner = "dotnet"
    tools = ("dotnet",)
    failing = {solution.PRICE: solution.edited(solution.PRICE_SOURCE, "/ 2", "/ 3")}
    failing_at = f"{solution.PRICE_TESTS}:8"
    no_tests = {solution.PRICE_TESTS: None}
    hanging = second_dotnet_test("Thread.Sleep(60000);")
    crashing = second_dotnet_test("Environment.Exit(0);")

    @pytest.fixture(autouse=True)
    def with_test_adapter(self, shared):
        recipe = {name: (shared / "dotnet-recipe" / name).read_text() for name in FROM_RECIPE}
        self.project = {**recipe, **solution.SHOP, "validate.yaml": NO_SCANNERS}

    def prepare(self, repo):
        self.repo = repo
        repo.env |= SDK_VARIABLES

    def test_a_failure_is_cited(self, tmp_path):
        super().test_a_failure_is_cited(tmp_path)
        (found,) = yaml.safe_load(self.repo.read(".validate/findings.yaml"))["findings"]
        assert found["kind"] == "regression-broken"
        assert "expected 5, got 3" in found["citation"]
        assert found["reproduce"].endswith("'FullyQualifiedName~App.Tests.PriceTests.Halves'")

    def test_a_crash_never_passes(self, tmp_path):
        super().test_a_crash_never_passes(tmp_path)
        result = self.repo.result("conformance")
        assert result["status"] == "error" and "aborted" in result["summary"]
