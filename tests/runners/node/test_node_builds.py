"""Tests that load build output run on a build of the change, and the user's build stays."""

import json

import pytest

from tests.runners.node.projects import blocking, manifest, only
from tests.runners.node.test_node_workspaces import installed, member, workspace

BUILD = "mkdir -p dist && cp src/*.js dist/"
RATE = "module.exports = 20;\n"
WRONG = {"src/rate.js": "module.exports = 19;\n"}
HARMLESS = {"src/rate.js": "module.exports = 2 * 10;\n"}


def package(imported="shop", build=BUILD, **scripts):
    test = (
        f"require('node:test')('is 20', () => {{\n  assert.equal(require('{imported}'), 20);\n}});"
    )
    scripts |= {"build": build} if build else {}
    return {
        "package.json": manifest(
            "node --test", scripts=scripts, main="dist/rate.js", exports="./dist/rate.js"
        ),
        "src/rate.js": RATE,
        "test/a.test.js": f"const assert = require('assert');\n{test}",
    }


def built(node_repo, files):
    repo = node_repo(files, installed=())
    assert repo.command("sh", "-c", BUILD).exit == 0
    return repo


@pytest.mark.parametrize("imported", ["shop", "..", "../dist/rate.js"])
def test_an_old_build_hides_no_bug_and_is_left_alone(node_repo, imported):
    repo = built(node_repo, package(imported))
    repo.write(WRONG)
    ran = only(repo, "node-test")
    assert blocking(ran) == {"test/a.test.js:3": "regression-broken"}
    assert repo.read("dist/rate.js") == RATE
    assert repo.command("sh", "-c", ran.finding(id="node-test")["reproduce"]).exit == 1


def test_a_new_build_is_not_used_at_the_base(node_repo):
    repo = node_repo(package(), installed=())
    repo.write(WRONG)
    repo.command("sh", "-c", BUILD)
    assert blocking(only(repo, "node-test")) == {"test/a.test.js:3": "regression-broken"}


def test_a_deleted_source_is_not_kept_alive_by_the_build(node_repo):
    files = package() | {"src/rate.js": "module.exports = require('./b');", "src/b.js": RATE}
    repo = built(node_repo, files)
    repo.write({"src/b.js": None})
    assert "regression-broken" in blocking(only(repo, "node-test")).values()


@pytest.mark.parametrize("build_first", [True, False])
def test_honest_work_passes_on_an_old_build_or_with_none(node_repo, build_first):
    repo = built(node_repo, package()) if build_first else node_repo(package(), installed=())
    repo.write(HARMLESS)
    assert blocking(only(repo, "node-test")) == {}


@pytest.mark.parametrize(
    ("files", "edit"),
    [
        (package("../src/rate.js", build="exit 1"), HARMLESS),
        (package(build="exit 1"), {"README.md": "Rates.\n", "test/b.test.js": "// Later.\n"}),
        (package(build=None, pretest=BUILD), HARMLESS),
    ],
)
def test_a_build_that_does_not_matter_costs_no_second_run(node_repo, files, edit):
    repo = built(node_repo, files)
    repo.write(edit)
    only(repo, "node-test")
    assert repo.result("node-test")["summary"] == "1 passed"


@pytest.mark.parametrize(("build", "said"), [(None, "Rebuild it"), ("exit 7", "npm run build")])
def test_an_old_build_that_cannot_be_renewed_blocks(node_repo, build, said):
    repo = built(node_repo, package(build=build))
    repo.write(HARMLESS)
    found = only(repo, "node-test").finding(kind="stale-build", location="src/rate.js")
    assert said in found["citation"]
    repo.command("sh", "-c", BUILD)
    assert blocking(only(repo, "node-test")) == {}


def test_a_plain_command_is_held_to_the_same(node_repo):
    declared = {"detect": False, "checks": [{"check_id": "unit", "command": "npm test"}]}
    repo = built(node_repo, package() | {"validate.yaml": json.dumps(declared)})
    repo.write(WRONG)
    assert repo.run().finding(id="unit")["kind"] == "check-failed"


def test_a_siblings_build_is_renewed(node_repo):
    files = workspace() | {"packages/tax/src/rate.js": RATE, "packages/tax/index.test.js": ""}
    files["packages/tax/package.json"] = manifest(
        name="tax", version="1.0.0", main="dist/rate.js", scripts={"build": BUILD}
    )
    repo = installed(node_repo, files)
    repo.command("sh", "-c", BUILD, cwd="packages/tax")
    repo.write({"packages/tax/src/rate.js": WRONG["src/rate.js"]})
    ran = only(repo, "node-test.packages.cart")
    assert blocking(ran) == {"packages/cart/index.test.js:3": "regression-broken"}


def test_a_siblings_fresh_build_serves_the_base_too(node_repo):
    files = workspace() | member("tax", RATE, 20, main="dist/index.js")
    repo = installed(node_repo, files)
    repo.write({"packages/tax/dist/index.js": RATE, "packages/cart/index.js": RATE})
    ran = only(repo, "node-test.packages.cart")
    assert blocking(ran) == {"packages/cart/index.test.js:3": "regression-broken"}


def test_a_newer_build_of_the_old_code_hides_no_bug(node_repo):
    repo = node_repo(package(), installed=())
    repo.write(WRONG)
    repo.write({"dist/rate.js": RATE})
    assert blocking(only(repo, "node-test")) == {"test/a.test.js:3": "regression-broken"}


@pytest.mark.parametrize(
    ("edit", "found"), [(WRONG, {"test/a.test.js:3": "regression-broken"}), (HARMLESS, {})]
)
def test_any_folder_that_the_build_script_writes_is_output(node_repo, edit, found):
    build = BUILD.replace("dist", "site")
    files = package("../site/rate.js", build) | {".gitignore": "site/\n"}
    repo = node_repo(files, installed=())
    repo.command("sh", "-c", build)
    repo.write(edit)
    assert blocking(only(repo, "node-test")) == found
