"""A failing run with a replay leaves the work tree, `.venv` and `node_modules` as they were."""

import hashlib
import json
import os

import pytest

from tests.core.commands import SUITE, check, config, suite
from tests.runners.dotnet import solution
from tests.runners.dotnet.conftest import dotnet_repo, shop  # noqa: F401
from tests.runners.frontend import vite_app
from tests.runners.java import shop as java
from tests.runners.java.conftest import jvm_repo  # noqa: F401
from tests.runners.python.shop import activate, environment, own_environment
from tests.support import TOOLCHAINS
from validate_core.testing import require_tools

#: What the run in the work tree itself writes, as the same tools would by hand.
OUTPUT = {".git", ".validate", "__pycache__", ".pytest_cache", "dist"}
OUTPUT |= {"target", "build", ".gradle", "obj", "Debug"}
IGNORED = {".gitignore": "".join(f"{name}\n" for name in (".venv", "node_modules", *OUTPUT))}


def state(root):
    found = {}
    for folder, inner, names in os.walk(root):
        inner[:] = [name for name in inner if name not in OUTPUT and name != ".vite-temp"]
        for path in (os.path.join(folder, name) for name in (*inner, *names)):
            if os.path.islink(path):
                found[path] = os.readlink(path)
            elif os.path.isfile(path):
                with open(path, "rb") as file:
                    found[path] = hashlib.file_digest(file, "sha1").hexdigest()
    return found


def run_and_compare(repo, *also):
    if not (repo.root / ".venv").exists() and "VIRTUAL_ENV" not in repo.env:
        own_environment(repo)
    repo.write({"node_modules/kept/package.json": "{}"})
    before = [state(folder) for folder in (repo.root, *also)]
    ran = repo.run()
    assert ran.exit == 1, ran
    assert list(repo.root.glob(".validate/results/*.files/copy-*.log")), "nothing ran in a copy"
    assert [state(folder) for folder in (repo.root, *also)] == before
    return ran


def only(runner, kind="tests", **keys):
    return {"validate.yaml": config({"check_id": "it", "runner": runner, "class": kind, **keys})}


# A build backend with no dependencies, so that `pip install -e .` needs no index.
BACKEND = """
    import os, zipfile

    def build_editable(folder, *_, **__):
        name, info = "prices-1-py3-none-any.whl", "prices-1.dist-info"
        with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
            wheel.writestr("prices.pth", os.path.abspath("src"))
            wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\\nName: prices\\nVersion: 1")
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true")
            wheel.writestr(f"{info}/RECORD", "")
        return name
    """
KEPT = "from prices import double\n\n\ndef test_nothing():\n    assert double(0) == 0\n"
PYTHON = IGNORED | {
    "pyproject.toml": "[build-system]\nrequires = []\nbuild-backend = 'backend'\n"
    "backend-path = ['.']\n",
    "backend.py": BACKEND,
    "src/prices.py": "def double(n):\n    return n * 2\n",
    "test_prices.py": KEPT + "\n\ndef test_four():\n    assert double(2) == 4\n",
}
BROKEN_PYTHON = {"src/prices.py": "def double(n):\n    return n * 3\n", "test_prices.py": KEPT}
INSTALL = "pip install -q --no-index --no-build-isolation -e ."


def with_pip(repo, folder):
    packages = own_environment(repo, folder)
    for name in ("pip", "pytest"):
        lent = (environment("new") / "bin" / name).read_text().partition("\n")[2]
        home = os.path.normpath(repo.root / folder)
        repo.write({f"{folder}/bin/{name}": f"#!{home}/bin/python\n{lent}"})
    assert repo.command("sh", "-c", f"{folder}/bin/{INSTALL}").exit == 0
    return packages


@pytest.mark.parametrize(
    ("runner", "command"),
    [
        ("python", None),
        ("python", f"{INSTALL} && pytest"),
        ("command", f"{INSTALL} && pytest"),
        ("command", f".venv/bin/python -m {INSTALL} && .venv/bin/pytest"),
        ("command", f". .venv/bin/activate && {INSTALL} && pytest"),
    ],
)
def test_python(make_repo, runner, command):
    repo = make_repo(PYTHON | only(runner, command=command))
    with_pip(repo, ".venv")
    repo.commit(BROKEN_PYTHON)
    run_and_compare(repo).finding(rule="test-deleted")


def test_an_environment_outside_the_work_tree(make_repo):
    repo = make_repo(PYTHON | only("command", command=f"{INSTALL} && pytest"))
    with_pip(repo, "../outside")
    outside = repo.root.parent / "outside"
    repo.env |= {"VIRTUAL_ENV": str(outside), "PATH": f"{outside}/bin:{repo.env['PATH']}"}
    repo.commit(BROKEN_PYTHON)
    run_and_compare(repo, outside).finding(rule="test-deleted")


def test_a_plain_command_at_the_base_imports_the_bases_code(make_repo):
    unit = check("it", "pytest --junitxml={out}/j.xml", reports=["{out}/j.xml"])
    repo = make_repo(PYTHON | {"validate.yaml": config(unit)})
    with_pip(repo, ".venv")
    repo.commit({"src/prices.py": BROKEN_PYTHON["src/prices.py"]})
    run_and_compare(repo).finding(kind="regression-broken")


def test_a_client_that_is_generated_into_its_own_package(make_repo):
    generate = "cp schema $(python -c 'import orm; print(orm.__path__[0])')/client.py"
    test = "from orm.client import N\n\n\ndef test_one():\n    assert N == 1\n"
    command = f"{generate} && python $(which pytest)"
    repo = make_repo(
        PYTHON | only("python", command=command) | {"test_orm.py": test, "schema": "N=1"}
    )
    packages = with_pip(repo, ".venv")
    repo.write({f"{packages}/orm/__init__.py": "", f"{packages}/orm/client.py": "N=2"})
    repo.commit({"schema": "N=2"})
    run_and_compare(repo).finding(kind="regression-broken")


@pytest.mark.parametrize("target", ["$(cat settings)/made", "linked/made"])
def test_output_that_ignored_files_lead_to(make_repo, target):
    files = {
        "suite": SUITE,
        "cases/a.sh": f"cp source {target} && grep -q 1 {target}",
        "source": "1",
    }
    ignored = {".gitignore": IGNORED[".gitignore"] + "settings\nlinked\nmade\n"}
    repo = make_repo(ignored | files | {"validate.yaml": config(suite())})
    repo.write({"settings": str(repo.root), "made": "2", "../disk/made": "2"})
    (repo.root / "linked").symlink_to("../disk")
    repo.commit({"source": "2"})
    run_and_compare(repo, repo.root.parent / "disk").finding(kind="regression-broken")


def test_the_bases_install_runs_in_the_copy(make_repo):
    before = check("it", "false", tool_bins=["./made"], install="cp /bin/true made")
    repo = make_repo(IGNORED | {"validate.yaml": config(before)})
    repo.commit({"validate.yaml": config(check("it", "test -d ."))})
    run_and_compare(activate(repo)).finding(rule="check-removed")


GENERATE = """
    const fs = require("fs");
    fs.mkdirSync("node_modules/client", { recursive: true });
    fs.writeFileSync("node_modules/client/package.json", "{}");
    fs.writeFileSync("node_modules/client/index.js", `exports.n = ${fs.readFileSync("n")}`);
    """
NODE_TEST = """
    require("node:test")("is one", () => require("node:assert").equal(require("client").n, 1));
    """


@pytest.mark.parametrize("installed_files", [0, 16_000])
def test_node(make_repo, installed_files):
    require_tools("node", "npm")
    manifest = json.dumps({"scripts": {"pretest": "node generate.js", "test": "node --test"}})
    files = {"package.json": manifest, "generate.js": GENERATE, "n": "1", "a.test.js": NODE_TEST}
    repo = make_repo(IGNORED | only("node") | files)
    repo.write({f"node_modules/big/{number}.js": "" for number in range(installed_files)})
    repo.write({"node_modules/big/package.json": "{}", "node_modules/.package-lock.json": "{}"})
    repo.commit({"n": "2"})
    assert repo.command("node", "generate.js").exit == 0
    run_and_compare(repo).finding(kind="regression-broken")


def test_a_package_that_only_the_base_patches(make_repo):
    require_tools("node", "npm")
    patching = {"pretest": "echo 'exports.n = 1' > node_modules/client/index.js"}
    manifests = [json.dumps({"scripts": s | {"test": "node --test"}}) for s in (patching, {})]
    repo = make_repo(
        IGNORED | only("node") | {"package.json": manifests[0], "a.test.js": NODE_TEST}
    )
    repo.write({"node_modules/client/package.json": "{}", "node_modules/client/index.js": ""})
    repo.commit({"package.json": manifests[1]})
    run_and_compare(repo).finding(kind="regression-broken")


@pytest.mark.slow
def test_frontend(make_repo):
    build = only("frontend", "build", cwd="web")
    repo = vite_app.make_app(make_repo, IGNORED | build)
    repo.commit(
        {"web/src/orders.js": "export const = ;", "validate.yaml": config(check("a", "ls"))}
    )
    run_and_compare(repo).finding(rule="check-removed")


def test_lint(make_repo):
    repo = make_repo(IGNORED | only("lint", "lint") | {"ruff.toml": "fix = true", "a.py": ""})
    repo.commit({"a.py": "import os\n"})
    run_and_compare(repo).finding(rule="F401")


def test_sql(make_repo):
    require_tools("sqlfluff")
    settings = {".sqlfluff": "[sqlfluff]\ndialect = postgres\nrules = CP01\n"}
    repo = make_repo(IGNORED | only("sql", "lint") | settings | {"q.sql": "SELECT a FROM t;\n"})
    repo.commit({"q.sql": "SELECT a from t;\n"})
    run_and_compare(repo).finding(rule="CP01")


PRICE, PRICE_TEST = "src/main/java/shop/Price.java", "src/test/java/shop/PriceTest.java"
JAVA_BUILDS = {
    "mvn": {"pom.xml": java.root_pom(modules=())},
    "gradle": {
        "settings.gradle": "",
        "build.gradle": java.GRADLE_ROOT.replace("subprojects", "allprojects"),
    },
}


@pytest.mark.slow
@pytest.mark.parametrize("tool", JAVA_BUILDS)
def test_java(jvm_repo, tool):  # noqa: F811
    sources = {PRICE: java.PRICE, PRICE_TEST: java.PRICE_TEST}
    repo = jvm_repo(tool, IGNORED | only("java") | JAVA_BUILDS[tool] | sources)
    edited = java.PRICE_TEST.replace("halves", "divides").replace("assertEquals(", "assert_(")
    helper = "    static void assert_(int a, int b) { assertEquals(0, a - b); }\n}\n"
    edited = edited.rstrip().removesuffix("}") + helper
    repo.commit({PRICE: java.PRICE.replace("/ 2", "/ 3"), PRICE_TEST: edited})
    run_and_compare(repo)


@pytest.mark.slow
def test_dotnet(dotnet_repo, shop):  # noqa: F811
    listed = {"Shop.slnx": solution.solution("App", "App.Tests", "Mini.TestAdapter")}
    repo = dotnet_repo(shop | IGNORED | only("dotnet") | listed)
    repo.commit({solution.PRICE: solution.PRICE_SOURCE.replace("/ 2", "/ 3")})
    run_and_compare(repo).finding(kind="regression-broken")


@pytest.mark.slow
def test_go(make_repo):
    require_tools("go")
    test = 'func TestOne(t *testing.T) { if One() != 1 { t.Error("no") } }\n'
    source = "package one\n\nfunc One() int { return 1 }\n"
    files = {"one.go": source, "one_test.go": f'package one\n\nimport "testing"\n\n{test}'}
    repo = make_repo(IGNORED | only("go") | files | {"go.mod": "module one\n\ngo 1.22\n"})
    repo.env |= {"GOCACHE": str(TOOLCHAINS / "go-cache")}
    repo.commit({"one.go": source.replace("return 1", "return 2")})
    run_and_compare(repo).finding(kind="regression-broken")
