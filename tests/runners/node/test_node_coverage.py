"""Coverage when a bar asks for it."""

import pytest

from tests.runners.node.projects import blocking, manifest, only, shop
from validate_core.api import Evidence, Tree
from validate_runners.common.npm.packages import node_packages
from validate_runners.node.coverage_scope import with_unloaded_files

pytestmark = pytest.mark.slow
QUALITY = """
    ## Gates
    | Dimension | Bar | How checked |
    |---|---|---|
    | Coverage | ≥ 80% | |
"""
UNLOADED = "// Prices in € 💶\nfunction tax(net) {\n  const rate = 0.2;\n  return net * rate;\n}\n"


@pytest.mark.parametrize(
    ("framework", "script", "without"),
    [
        ("jest", "jest --coverage", ()),
        ("vitest", None, ()),
        ("mocha", "c8 --reporter html -o dist/coverage mocha", ()),
        ("mocha", None, ()),
        ("node-test", None, ("c8",)),
    ],
)
def test_a_file_that_nothing_loads_is_uncovered(node_repo, framework, script, without):
    bars = QUALITY + "    | Functions | 80% | |\n    | Changed branches | 80% | |\n"
    bars += "    | Statements | 80% | |\n" * (framework != "mocha" or bool(script))
    files = shop(framework, script) | {"quality.md": bars, "lib/tax.js": UNLOADED}
    files["src/cart.js"] += "    // 💶💶💶\n    if (!total) {\n      throw Error('never');\n    }\n"
    repo = node_repo(files | {"rollup.config.js": "export default {};"}, without=without)
    repo.write({"lib/tax.js": UNLOADED.replace("net * rate", "net ? net * rate : 0")})
    assert set(blocking(repo.run()).values()) == {"gate-failed"}
    files = {file["path"]: file for file in repo.result(framework)["coverage"]}
    assert set(files) == {"src/cart.js", "lib/tax.js"}
    assert {2, 6} <= set(files["src/cart.js"]["covered"])
    assert 12 in files["src/cart.js"]["missed"]
    assert (files["lib/tax.js"]["covered"], files["lib/tax.js"]["missed"]) == ([], [3, 4])
    assert files["lib/tax.js"]["functions"] == [[2, 0, 1]]
    called = [ran for _, ran, _ in files["src/cart.js"]["functions"]]
    # c8 leaves out a function with no name.
    assert called == [1] * (2 if framework == "mocha" else 3)
    assert any(taken < total for _, taken, total in files["src/cart.js"]["branches"])
    assert repo.result(framework)["measures"]["diff_branch_coverage_pct"] == 0


def test_the_projects_own_choice_of_files_holds(node_repo):
    config = "module.exports = { collectCoverageFrom: ['src/**'] };"
    files = {"quality.md": QUALITY, "lib/tax.js": UNLOADED, "jest.config.js": config}
    repo = node_repo(shop("jest") | files)
    repo.write({"README.md": "A shop."})
    assert repo.run().exit == 0
    assert repo.result("jest")["measures"]["coverage_pct"] == 100


@pytest.mark.parametrize(
    ("settings", "counted"),
    [
        (
            {".c8rc.json": '{"check-coverage": true, "exclude": ["src/{a,x}.js"]}'},
            "src/b.js lib/c.js",
        ),
        ({".nycrc": '{"include": ["src/**"]}'}, "src/a.js src/b.js"),
        (
            {"jest.config.js": "coveragePathIgnorePatterns: ['<rootDir>/src/[a]']"},
            "src/b.js lib/c.js",
        ),
        (
            {"vitest.config.ts": "test: { include: ['src/*.test.js'] }"},
            "src/a.js src/b.js lib/c.js",
        ),
        ({"package.json": manifest("c8 --exclude='lib/**' mocha")}, "src/a.js src/b.js"),
    ],
)
def test_unloaded_files_count_unless_the_settings_leave_them_out(settings, counted):
    files = {
        "package.json": "{}",
        "src/a.js": "a()",
        "src/b.js": "b()",
        "lib/c.js": "c()",
    } | settings
    tree = Tree(dict.fromkeys(files, "100644 0"), lambda path: files[path].encode())
    found = with_unloaded_files(tree, node_packages(tree)[0], Evidence(coverage=()))
    assert {f.path: f.missed for f in found.coverage} == {path: {1} for path in counted.split()}


def test_a_missing_provider_is_named(node_repo):
    repo = node_repo(shop("vitest") | {"quality.md": QUALITY}, without=("coverage-v8",))
    finding = only(repo, "vitest").finding(id="vitest")
    assert finding["owner"] == "environment"
    assert "npm install -D @vitest/coverage-v8" in finding["citation"]
    assert "npm install -D @vitest/coverage-v8" in repo.validate("doctor").stdout
