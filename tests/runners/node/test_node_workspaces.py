"""Workspaces as npm, pnpm and yarn really install them; the cache; shards."""

import json

import pytest

from tests.runners.node.projects import blocking, manifest, name_of, only, outcomes, shop, source
from validate_core.testing import require_tools

INSTALL = {
    "npm": ["npm", "install", "--offline", "--no-audit", "--no-fund"],
    "pnpm": ["pnpm", "install", "--offline", "--store-dir", "node_modules/.store"],
    "yarn": ["yarn", "install", "--offline", "--cache-folder", "../yarn-cache"],
}


def member(name, code, expected, **more):
    test = (
        f"require('node:test')('works', () => {{\n  assert.equal(require('.'), {expected});\n}});"
    )
    return {
        f"packages/{name}/package.json": manifest(
            "node --test", name=name, version="1.0.0", **more
        ),
        f"packages/{name}/index.js": code,
        f"packages/{name}/index.test.js": f"const assert = require('assert');\n{test}",
    }


def workspace(manager="npm"):
    wish = "workspace:*" if manager == "pnpm" else "1.0.0"
    return {
        "package.json": manifest("npm test --workspaces", private=True, workspaces=["packages/*"]),
        **({"pnpm-workspace.yaml": "packages:\n  - 'packages/*'\n"} if manager == "pnpm" else {}),
        **member("tax", "module.exports = 20;", "require('.')"),
        **member("cart", "module.exports = require('tax') + 1;", 21, dependencies={"tax": wish}),
        **member("blog", "module.exports = 1;", 1),
    }


def installed(node_repo, files, manager="npm"):
    require_tools(manager)
    repo = node_repo(files, installed=(), branch="main")
    repo.env["YARN_REGISTRY"] = repo.env["npm_config_registry"]
    repo.env["YARN_DISABLE_SELF_UPDATE_CHECK"] = "true"
    done = repo.command(*INSTALL[manager])
    assert done.exit == 0, done
    repo.commit()
    return repo


def planned(repo):
    checks = repo.validate("plan", "--json").json["checks"]
    return {check["check_id"].rpartition(".")[2] for check in checks if check["runner"] == "node"}


@pytest.mark.parametrize("manager", INSTALL)
def test_a_change_reaches_its_dependents_and_the_base_runs_its_own_code(node_repo, manager):
    repo = installed(node_repo, workspace(manager), manager)
    repo.write({"packages/tax/index.js": "module.exports = 19;"})
    assert planned(repo) == {"tax", "cart"}
    ran = only(repo, "node-test.packages.cart,node-test.packages.tax")
    assert blocking(ran) == {"packages/cart/index.test.js:3": "regression-broken"}


def test_an_undeclared_import_of_a_sibling_counts(node_repo):
    files = member("ads", "module.exports = require('../tax');", 20)
    files |= member("mail", "module.exports = require('ads');", 20)
    repo = node_repo(workspace() | files, installed=())
    repo.write({"packages/tax/index.js": "module.exports = 19;"})
    assert planned(repo) == {"tax", "cart", "ads", "mail"}


def test_the_workspaces_build_runs_before_its_members_tests(node_repo):
    build = "mkdir -p packages/tax/dist && cp packages/tax/index.js packages/tax/dist/"
    files = workspace() | member(
        "tax", "module.exports = 20;", "require('.')", main="dist/index.js"
    )
    files["package.json"] = manifest(f"{build} && npm test -ws", workspaces=["packages/*"])
    repo = installed(node_repo, files)
    repo.command("sh", "-c", build)
    repo.write({"packages/tax/index.js": "module.exports = 19;"})
    ran = only(repo, "node-test.packages.cart,node-test.packages.tax")
    assert blocking(ran) == {"packages/cart/index.test.js:3": "regression-broken"}


def test_a_root_runner_covers_members_without_scripts_and_counts_each_test_once(node_repo):
    files = workspace() | {"package.json": manifest("node --test", workspaces=["packages/*"])}
    files["packages/blog/package.json"] = manifest(name="blog")
    repo = installed(node_repo, files)
    assert planned(repo) == {"node-test", "tax", "cart"}
    only(repo, "node-test")
    assert outcomes(repo, "node-test") == {"packages/blog/index.test.js::works": "passed"}


def test_a_pass_is_remembered_until_an_installed_package_changes(node_repo):
    repo = node_repo(shop("node-test"), installed=())
    repo.write({"README.md": "A shop.", "node_modules/a/package.json": '{"version": "1.0.0"}'})
    cached = []
    for version in (None, None, "1.0.1"):
        if version:
            repo.write({"node_modules/a/package.json": json.dumps({"version": version})})
        assert repo.run().exit == 0
        cached.append(repo.result("node-test")["cached"])
    assert cached == [False, True, False]


@pytest.mark.parametrize("framework", ["jest", "vitest"])
def test_shards_split_the_files(node_repo, framework):
    other = {name_of(framework, "other"): source(framework, "it('is alone', () => {});")}
    repo = node_repo(shop(framework) | other)
    repo.write({"README.md": "A shop."})
    counts = []
    for shard in ("1/2", "2/2"):
        assert repo.validate("run", "--shard", shard).exit == 0
        counts.append(len(outcomes(repo, framework)))
    assert sorted(counts) == [1, 2]


def test_a_dependency_that_was_patched_in_place_is_never_remembered(node_repo):
    files = shop("node-test") | {"package.json": manifest("node --test", dependencies={"a": "1"})}
    repo = node_repo(files, installed=())
    repo.write({"node_modules/a/package.json": "{}", "node_modules/a/lib/a.js": "1"})
    cached = []
    for edit in ({}, {}, {"node_modules/a/lib/a.js": "2"}):
        repo.write(edit)
        only(repo, "node-test")
        cached.append(repo.result("node-test")["cached"])
    assert cached == [False, True, False]
