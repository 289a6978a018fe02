"""Real `test` scripts: what is kept of them, and what never counts as a test run."""

import json
import re
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.runners.node.projects import (
    BROKEN_CART,
    blocking,
    manifest,
    only,
    outcomes,
    shop,
    source,
)
from validate_core.api import Tree, shell
from validate_runners.common.npm.packages import node_packages
from validate_runners.node import chains
from validate_runners.node.frameworks import FrameworkCommand
from validate_runners.node.scripts import steps_of


def steps(test, **scripts):
    scripts = {name.replace("_", ":"): text for name, text in scripts.items()}
    text = manifest(test, scripts=scripts).encode()
    tree = Tree({"package.json": "100644 0"}, lambda path: text)
    return steps_of(tree, node_packages(tree)[0], "test")


def shown(step):
    words = [step.text]
    if step.kind == "test":
        words = [*FrameworkCommand.of(step).head, *FrameworkCommand.of(step).arguments]
    return f"{step.framework or step.kind}: " + " && ".join([*step.prelude, " ".join(words)])


@pytest.mark.parametrize(
    ("test", "others", "expected"),
    [
        ("A='b c' jest -u --reporters x -i", {}, ["jest: A='b c' jest -i"]),
        ("c8 mocha -R dot --require x test/", {}, ["mocha: c8 mocha --require x test/"]),
        ("xo --fix && ava && tsd", {}, ["lint: xo", "ava: ava", "lint: tsd"]),
        ("npm run -s unit -- -i", {"unit": "jest"}, ["jest: jest -i"]),
        ("yarn unit -i", {"unit": "yarn jest"}, ["jest: jest -i"]),
        ("pnpm exec vitest run --watch", {}, ["vitest: vitest"]),
        ("react-scripts test --env=jsdom", {}, ["jest: react-scripts test --env=jsdom"]),
        ("jest --bail 1 a && mocha --bail b", {}, ["jest: jest a", "mocha: mocha b"]),
        ("jest || true", {}, ["jest: jest"]),
        ("tape 't/*.js' | tap-spec", {}, ["tape: tape 't/*.js'"]),
        ("node -x node_modules/.bin/jest", {}, ["jest: node -x node_modules/.bin/jest"]),
        ("node --import tsx --test a.ts > log", {}, ["node-test: node --import tsx --test a.ts"]),
        ("cd app && export A=1; mocha", {}, ["mocha: cd app && export A=1 && mocha"]),
        ("cross-env A=1 npm run u", {"u": "jest"}, ["jest: export A=1 && jest"]),
        ("nyc npm run u", {"u": "A=1 mocha"}, ["mocha: nyc env A=1 mocha"]),
        ("vault run -- jest", {}, ["jest: vault run -- jest"]),
        ("run-s test:*", {"test_a": "jest", "test_a_b": "x"}, ["jest: jest"]),
        ("mocha", {"pretest": "tsc"}, ["other: tsc", "mocha: mocha"]),
        ("mocha", {"posttest": "codecov"}, ["mocha: mocha", "idle: codecov"]),
        ("pnpm -r build && pnpm -r test", {}, ["other: pnpm -r build", "members: pnpm -r test"]),
        ("turbo run test", {}, ["members: turbo run test"]),
        ("cd web && npm test", {}, ["members: cd web && npm test"]),
        ("echo jest", {}, ["idle: echo jest"]),
        ("./jest", {}, ["other: ./jest"]),
        ("npm test", {}, ["other: npm test"]),
        ("if true; then jest; fi", {}, ["other: if true; then jest; fi"]),
    ],
)  # fmt: skip
def test_a_script_is_taken_apart(test, others, expected):
    assert [shown(step) for step in steps(test, **others)] == expected


@given(st.lists(st.text(min_size=1), max_size=5))
def test_quoted_words_stay_whole(words):
    (command,) = chains.split(shlex.join(["jest", *words]))
    assert [shell.unquote(word) for word in command.words] == ["jest", *words]


@given(st.lists(st.sampled_from([*"'\"\\&|;()$`# \n", "npm run ", "test", "jest ", "node ", "A="])))
def test_any_script_can_be_read(pieces):
    assert all(step.text for step in steps("".join(pieces)))


def test_the_script_keeps_its_variables_options_and_steps(node_repo):
    scripts = {
        "pretest": "node -e \"require('fs').mkdirSync('dist/made', {recursive: true})\"",
        "unit": "SIZE='extra large' c8 mocha --require ./setup.js --reporter dot test/",
    }
    body = """it('is set up', () => {
      assert.deepEqual([process.env.SIZE, process.env.MODE, ready], ['extra large', 'b', true]);
      assert.ok(require('fs').existsSync('dist/made'));
    });"""
    script = "node lint.js && cross-env MODE=b npm run unit || true"
    repo = node_repo(
        shop("mocha")
        | {
            "package.json": manifest(script, "mocha", scripts=scripts),
            "setup.js": "globalThis.ready = true;",
            "lint.js": "",
            "test/env.js": source("mocha", body),
        }
    )
    assert repo.run("--only", "mocha").json["checks"]["passed"] == 1
    assert outcomes(repo, "mocha")["test/env.js::is set up"] == "passed"
    repo.write({"src/cart.js": BROKEN_CART})
    assert "src/cart.js:6" in blocking(only(repo, "mocha"))


def test_a_failing_lint_step_is_cited_and_the_tests_still_run(node_repo):
    config = "module.exports = [{ files: ['src/*'], rules: { 'no-debugger': 2 } }];"
    repo = node_repo(shop("mocha", "eslint --fix src && mocha") | {"eslint.config.js": config})
    repo.write({"src/wait.js": "// Waits.\ndebugger;\n"})
    assert blocking(only(repo, "mocha,eslint")) == {"src/wait.js:2": "check-failed"}
    assert repo.result("mocha")["status"] == "fail"
    assert repo.result("mocha")["measures"]["tests_passed"] == 2


def test_echo_ok_does_not_stand_in_for_the_tests(node_repo):
    repo = node_repo(shop("node-test"), installed=())
    repo.write({"package.json": manifest("echo ok"), "src/cart.js": BROKEN_CART})
    assert blocking(only(repo, "node-test"))["src/cart.js:6"] == "regression-broken"


def test_a_new_and_unknown_runner_is_told_the_lines_that_declare_it(node_repo):
    files = {"package.json": manifest("node old.js"), "run.js": "require('./test/sum.js');"}
    repo = node_repo(files | {"test/sum.js": "require('assert').equal(1 + 1, 2);"}, installed=())
    repo.write({"package.json": manifest("node run.js")})
    finding = repo.run().finding(kind="check-errored", location="package.json:4")
    repo.commit({"validate.yaml": re.search(r"checks:.*", finding["citation"], re.DOTALL)[0]})
    repo.git("branch", "-f", "main")
    repo.write({"README.md": "A small shop."})
    assert repo.run().exit == 0
    repo.write({"test/sum.js": "require('assert').equal(1 + 1, 3);"})
    assert only(repo, "tests").finding(id="tests")["kind"] == "check-failed"


def test_a_new_test_file_that_the_script_misses_blocks(node_repo):
    repo = node_repo(shop("mocha") | {"lib/old.test.js": "it('is old', () => {});"})
    repo.write({"lib/new.test.js": "it('is new', () => require('assert').ok(Date.now()));"})
    ran = only(repo, "mocha")
    assert blocking(ran) == {"lib/new.test.js": "check-errored"}
    assert "lib/old.test.js" in [note["location"] for note in ran.notes]


def test_tests_are_expected_only_where_there_are_or_were_some(node_repo):
    repo = node_repo(shop("node-test") | {"ui/package.json": manifest("jest")}, installed=())
    repo.write({"test/cart.test.mjs": None})
    checks = repo.validate("plan", "--json").json["checks"]
    assert [check["check_id"] for check in checks if check["runner"] == "node"] == ["node-test"]
    only(repo, "node-test")
    assert repo.result("node-test")["summary"] == "no test ran"


@pytest.mark.parametrize(
    ("lock", "install"),
    [
        ("package-lock.json", "npm ci"),
        ("yarn.lock", "yarn install"),
    ],
)
def test_missing_modules_are_the_environments_fault(node_repo, lock, install):
    files = {f"web/{path}": text for path, text in (shop("vitest") | {lock: "{}"}).items()}
    repo = node_repo(files, installed=())
    finding = only(repo, "vitest.web").finding(id="vitest.web")
    assert finding["owner"] == "environment"
    assert finding["citation"] == f"vitest is not installed; run `cd web && {install}`"


def test_a_declared_dependency_that_is_missing_is_the_environments_fault(node_repo):
    repo = node_repo(shop("node-test"), installed=())
    content = json.loads(manifest("node --test", "left-pad"))
    repo.commit({"package.json": json.dumps(content), "src/cart.js": "require('left-pad');"})
    finding = only(repo, "node-test").finding(id="node-test")
    assert (finding["owner"], "npm install" in finding["citation"]) == ("environment", True)


def test_a_broken_manifest_is_cited(node_repo):
    repo = node_repo(shop("node-test"), installed=())
    repo.write({"package.json": '{\n  "name": "shop",\n}'})
    assert blocking(only(repo, "node-test")) == {"package.json:3": "check-errored"}
