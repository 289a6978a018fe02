"""A package's scripts, beyond those that start a known test framework."""

import json

from tests.runners.node.projects import manifest
from validate_core.testing import require_tools

NO_SCAN = 'checks: [{check_id: scan, runner: lint, class: scan, command: "true"}]\n'
SUM = {
    "validate.yaml": NO_SCAN,
    "sum.js": "exports.sum = (a, b) => a + b;\n",
    "test.js": "require('node:assert').equal(require('./sum').sum(2, 3), 5);\n",
}
SWAPPED = {"sum.js": "exports.sum = (a, b) => b + a;\n"}
NODE_TEST = "require('node:test')('adds', () => require('node:assert').equal(1 + 1, 2));\n"


def test_a_plain_script_is_judged_by_its_exit_code_and_must_reach_new_tests(node_repo):
    repo = node_repo(SUM | {"package.json": manifest("node test.js")}, installed=())
    repo.commit(SWAPPED)
    assert repo.run().exit == 0
    assert "judged by its exit code" in repo.result("node-tests")["summary"]

    repo.commit({"more.test.js": "require('node:assert').equal(1, 2);\n"})
    assert repo.run().finding(id="node-tests")["location"] == "more.test.js"

    repo.commit({"more.test.js": None, "sum.js": "exports.sum = (a, b) => a - b;\n"})
    assert repo.run().finding(id="node-tests")["location"] == "test.js:1"


def test_the_build_runs_in_a_copy(node_repo):
    build = "node --check extra.js && cp sum.js built.js"
    package = manifest("node test.js", scripts={"build": build})
    repo = node_repo(SUM | {"package.json": package, "extra.js": "1;\n"}, installed=())
    repo.commit(SWAPPED)
    assert repo.run().exit == 0
    assert repo.result("build")["status"] == "pass" and not (repo.root / "built.js").exists()

    repo.commit({"extra.js": "1;\n)\n"})
    assert repo.run().finding(id="build")["location"] == "extra.js:2"


def test_a_workspaces_test_script_keeps_the_steps_after_its_members(node_repo):
    root = manifest("npm test --workspaces && node --check tool.js", workspaces=["a"])
    files = {"a/package.json": manifest("node --test", name="a"), "a/a.test.js": NODE_TEST}
    repo = node_repo({"package.json": root, "validate.yaml": NO_SCAN, **files}, installed=())
    repo.commit({"tool.js": ")\n"})

    assert repo.run().finding(id="node-steps")["location"] == "tool.js:1"


def test_types_are_checked_against_a_sibling_that_is_built_first(node_repo):
    build = "mkdir -p dist && echo 'export declare const two: number;' > dist/index.d.ts"
    options = {"strict": True, "module": "nodenext", "types": [], "lib": ["es2020"]}
    files = {
        "package.json": manifest(None, "typescript", workspaces=["lib", "app"]),
        "lib/package.json": manifest(scripts={"build": build}, name="lib", types="dist/index.d.ts"),
        "app/package.json": manifest(name="app", dependencies={"lib": "*"}),
        "app/tsconfig.json": json.dumps({"compilerOptions": options}),
        "app/four.ts": "export const four = 4;\n",
        "validate.yaml": NO_SCAN,
    }
    repo = node_repo(files)
    (repo.root / "node_modules/lib").symlink_to("../lib")
    repo.commit({"app/six.ts": 'import { two } from "lib";\nexport const six: string = two * 3;\n'})

    assert [each["location"] for each in repo.run().findings] == ["app/six.ts:2"]
    assert not (repo.root / "lib/dist").exists()


def test_yarn_starts_although_its_token_is_kept_back(node_repo):
    require_tools("yarn")
    build = "node -e 'process.exit(process.env.GITHUB_TOKEN.length)'"
    files = {
        "package.json": manifest(scripts={"show": build}),
        ".npmrc": "//packages.example.com/:_authToken=${GITHUB_TOKEN}\n",
        "validate.yaml": "detect: false\nchecks: [{check_id: show, command: yarn -s show}]\n",
    }
    repo = node_repo(files, installed=())
    repo.env["GITHUB_TOKEN"] = "made-up-token-1"

    assert repo.run().exit == 0


def test_a_coverage_threshold_is_cited_at_the_uncovered_line(node_repo):
    test = "require('node:test')('adds', () => { require('./sum'); });\n"
    files = {"package.json": manifest("c8 --100 node --test", "c8"), "sum.test.js": test}
    repo = node_repo(files | {"sum.js": "exports.one = 1;\n", "validate.yaml": NO_SCAN})
    repo.commit({"sum.js": "exports.one = 1;\nif (exports.two) {\n  exports.three = 3;\n}\n"})

    assert repo.run().finding(id="node-test")["location"] == "sum.js:3"


def test_no_script_that_may_publish_is_run(node_repo, tmp_path):
    ship = f"touch {tmp_path}/ran && echo publish"
    scripts = {"posttest": "./deploy.sh", "build": "npm -w a run ship"}
    files = {
        "package.json": manifest("node test.js", scripts=scripts, workspaces=["a"]),
        "a/package.json": manifest(scripts={"ship": ship}, name="a"),
        "deploy.sh": f"#!/bin/sh\n{ship}\n",
    }
    repo = node_repo(SUM | files, installed=())
    repo.commit(SWAPPED)

    ran = repo.run()

    assert ran.exit == 0 and "`./deploy.sh` was not run" in ran.notes[0]["citation"]
    assert not (tmp_path / "ran").exists()


def test_tests_that_load_a_build_get_one_on_a_clean_checkout(node_repo):
    package = manifest("node --test", scripts={"build": "mkdir -p dist && cp sum.js dist"})
    test = f"require('./dist/sum.js');\n{NODE_TEST}"
    repo = node_repo(SUM | {"package.json": package, "test.js": test}, installed=())
    repo.commit(SWAPPED)

    assert repo.run().exit == 0


def test_an_unknown_runner_has_nothing_of_ours_loaded_and_pnpms_patterns_are_followed(node_repo):
    scripts = {"test:sum": "node test.js", "test:clean": "node clean.js"}
    clean = "process.exit(Object.keys(require.cache).length - 1);\n"
    files = {"package.json": manifest("pnpm run /^test:/", scripts=scripts), "clean.js": clean}
    repo = node_repo(SUM | files, installed=())
    repo.commit(SWAPPED)
    assert repo.run().exit == 0

    repo.commit({"sum.js": "exports.sum = (a, b) => a - b;\n"})
    assert "`node test.js` failed" in repo.run().finding(id="node-tests")["citation"]
