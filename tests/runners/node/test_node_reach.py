"""A package is left out only when each of its imports is accounted for."""

import json

import pytest

from tests.runners.node.projects import manifest
from tests.runners.node.test_node_workspaces import planned, workspace

EDIT = {"packages/tax/index.js": "module.exports = 19;"}


def blog(code, **files):
    return {"packages/blog/index.js": code, **files}


def paths(**aliases):
    return json.dumps({"compilerOptions": {"paths": aliases}})


@pytest.mark.parametrize(
    "files",
    [
        blog("require('@acme/tax');"),
        blog("import rate from '~/tax';"),
        blog("require('#tax');"),
        blog("jest.mock('rates');"),
        blog("require(process.env.PLUGIN);"),
        blog("import(`${folder}/index.js`);"),
        blog("read(path.join(__dirname, '..', 'tax', 'index.js'));"),
        blog("read(`${__dirname}/../tax/index.js`);"),
        blog("read('packages/tax/index.js');"),
        blog("require('../../all');", **{"all.js": "require('./packages/tax');"}),
        blog("require('events');", **{"tsconfig.json": paths(events=["./packages/tax"])}),
    ],
)
def test_an_import_that_may_lead_to_the_change_is_checked(node_repo, files):
    repo = node_repo(workspace() | files, installed=())
    repo.write(EDIT)
    assert "blog" in planned(repo)


def test_a_package_whose_imports_are_all_known_is_left_out(node_repo):
    code = "import a from '@/a';\nimport b from 'pad/left';\n// from 'x'\nimport(`./${c}.js`);"
    files = {
        "packages/blog/package.json": manifest("node --test", "pad", name="blog"),
        "packages/blog/jsconfig.json": paths(**{"@/*": ["./src/*"]}),
        "packages/blog/test/b.js": "require('fs'); require('..');",
        "packages/blog/jest.config.js": "module.exports = require('../../jest.base');",
        "jest.base.js": "module.exports = { verbose: true };",
    }
    repo = node_repo(workspace() | blog(code) | files, installed=())
    repo.write(EDIT)
    assert planned(repo) == {"tax", "cart"}


def test_those_that_used_a_renamed_package_are_checked(node_repo):
    repo = node_repo(workspace(), installed=())
    repo.write({"packages/tax/package.json": manifest("node --test", name="levy")})
    assert "cart" in planned(repo)


@pytest.mark.parametrize(
    ("target", "is_checked"),
    [("../tax/index.js", True), ("../tax", True), ("../../LICENSE", False)],
)
def test_a_link_counts_where_it_leads(node_repo, target, is_checked):
    repo = node_repo(workspace() | {"LICENSE": "MIT\n"}, installed=(), branch="main")
    (repo.root / "packages/blog/linked").symlink_to(target)
    repo.commit()
    repo.write(EDIT)
    assert ("blog" in planned(repo)) == is_checked
