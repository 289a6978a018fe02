"""The four frameworks: a good change, a bad one, and each way to a false green."""

import pytest

from tests.runners.node.projects import (
    BROKEN_CART,
    CART,
    COMMANDS,
    blocking,
    manifest,
    name_of,
    only,
    outcomes,
    shop,
    source,
)

pytestmark = pytest.mark.slow
each_framework = pytest.mark.parametrize("framework", COMMANDS)
OTHER = "it('is alone', () => { assert.ok(cart); });"


@each_framework
def test_a_harmless_edit_validates_and_a_bug_is_cited(node_repo, framework):
    file, other = name_of(framework, "cart"), name_of(framework, "other")
    repo = node_repo(shop(framework) | {other: source(framework, OTHER)})
    repo.write({"README.md": "A shop.\n"})
    ran = repo.run()
    assert ran.exit == 0, ran
    first = repo.result(framework)["tests"][0]
    assert first["id"] == f"{file}::cart > adds up (all)"
    assert (first["name"], first["suite"]) == ("adds up (all)", "cart")
    assert first["place"] == {"path": file, "line": 5}

    repo.write({"src/cart.js": BROKEN_CART})
    ran = only(repo, framework)
    assert blocking(ran) == {f"{file}:6": "regression-broken", "src/cart.js:6": "regression-broken"}
    again = repo.command("bash", "-c", ran.finding(location=f"{file}:6")["reproduce"])
    assert again.exit == 1
    assert "adds up" in again.stdout + again.stderr
    # Node can't pick a test without the rest of its group.
    assert "toFixed" not in again.stdout + again.stderr or framework == "node-test"
    at_base = repo.read(f".validate/results/{framework}.files/copy-1-of-base.log")
    assert ("other.test" if framework in ("jest", "vitest") else "is alone") not in at_base


@each_framework
def test_an_early_exit_is_cited(node_repo, framework):
    repo = node_repo(shop(framework))
    file = name_of(framework, "quits")
    body = "it('passes', () => {});\nit('quits', () => { process.exit(0); });\nit('x', () => y);"
    repo.write({file: source(framework, body)})
    assert f"{file}:5" in blocking(only(repo, framework))


@pytest.mark.parametrize("framework", ["jest", "mocha", "vitest"])
def test_a_leftover_only_blocks(node_repo, framework):
    repo = node_repo(shop(framework))
    file = name_of(framework, "focus")
    body = "// it.only('a')\nit.only('passes', () => {});\nit('fails', () => { assert.fail(); });"
    repo.write({file: source(framework, body)})
    ran = only(repo, framework)
    assert blocking(ran) == {f"{file}:5": "suspect-pattern"}, ran
    assert ran.finding(location=f"{file}:5")["rule"] == "test-focused"


def test_mochas_settings_cannot_make_it_a_dry_run(node_repo):
    settings = '{"dry-run": true, "watch": true, "bail": true}'
    repo = node_repo(shop("mocha") | {".mocharc.json": settings, "src/cart.js": BROKEN_CART})
    repo.run("--only", "mocha", "--fail-fast")
    assert list(outcomes(repo, "mocha").values()) == ["failed", "failed"]


def test_vitests_settings_cannot_rewrite_files(node_repo):
    coverage = (
        "{ enabled: true, reportOnFailure: true, thresholds: { lines: 1, autoUpdate: true } }"
    )
    config = f"export default {{ test: {{ update: true, coverage: {coverage} }} }};"
    snapshot = "it('looks right', ({ expect }) => { expect(1).toMatchInlineSnapshot(`2`); });"
    files = {"vitest.config.mjs": config, name_of("vitest", "snap"): source("vitest", snapshot)}
    repo = node_repo(shop("vitest") | files)
    repo.run("--only", "vitest", "--fail-fast")
    assert sorted(outcomes(repo, "vitest").values()) == ["failed", "passed", "passed"]
    assert repo.git("status", "--porcelain") == ""


@each_framework
def test_a_file_that_does_not_load_is_cited(node_repo, framework):
    repo = node_repo(shop(framework))
    repo.write({"src/cart.js": CART.replace("return prices[0]", "return return prices[0]")})
    assert list(blocking(only(repo, framework))) == ["src/cart.js:6"]


def test_a_syntax_error_that_node_does_not_place_is_found(node_repo):
    test = {"test/a.mjs": "import '../src/a.mjs';\nit('loads', () => {});"}
    repo = node_repo(shop("mocha") | test | {"src/a.mjs": ""})
    repo.write({"src/a.mjs": "export const a = 1;\nexport const b = (;\n"})
    assert list(blocking(only(repo, "mocha"))) == ["src/a.mjs:2"]


@pytest.mark.parametrize(
    ("framework", "script"),
    [
        ("jest", "jest -t nothing"),
        ("mocha", "mocha -g nothing"),
        ("vitest", "vitest run nothing --passWithNoTests"),
        ("node-test", "node --test src/cart.js"),
    ],
)
def test_a_run_of_nothing_is_no_pass(node_repo, framework, script):
    repo = node_repo(shop(framework, script))
    assert repo.run("--only", framework).exit == 1
    assert repo.result(framework)["summary"].startswith("no test ran")


@pytest.mark.parametrize("framework", ["mocha", "vitest"])
def test_an_unhandled_rejection_blocks(node_repo, framework):
    repo = node_repo(shop(framework))
    file = name_of(framework, "late")
    repo.write({file: source(framework, "it('a', () => {\n  Promise.reject(Error('late'));\n});")})
    assert "late" in only(repo, framework).finding(location=f"{file}:5")["citation"]


RETRIED = "let runs = 0;\nit('shaky', %s function () { %s assert.ok(++runs > 1); });\n"


@pytest.mark.parametrize(
    ("framework", "body", "expected"),
    [
        ("jest", "jest.retryTimes(2);" + RETRIED % ("", "") + "it.failing('known', () => y);", 1),
        ("vitest", RETRIED % ("{ retry: 2 },", "") + "it.fails('known', () => y);", 1),
        ("mocha", RETRIED % ("", "this.retries(2);"), 0),
        ("node-test", "it('known', { todo: true }, () => y);", 1),
    ],
)
def test_retries_and_expected_failures_are_no_plain_passes(node_repo, framework, body, expected):
    repo = node_repo(shop(framework) | {name_of(framework, "odd"): source(framework, body)})
    only(repo, framework)
    measures = repo.result(framework)["measures"]
    assert measures["tests_flaky"] == ("shaky" in body)
    assert list(outcomes(repo, framework).values()).count("expected-failure") == expected


@pytest.mark.parametrize("framework", ["jest", "vitest"])
def test_no_snapshot_is_written(node_repo, framework):
    repo = node_repo(shop(framework, f"{framework} -u --watch"))
    head = "import { it, expect } from 'vitest';" if framework == "vitest" else ""
    file = name_of(framework, "snap")
    repo.write({file: head + "it('looks right', () => { expect(1).toMatchSnapshot(); });\n"})
    assert blocking(only(repo, framework)) == {f"{file}:1": "check-failed"}
    assert not (repo.root / "test/__snapshots__").exists()


@pytest.mark.parametrize("framework", ["jest", "vitest"])
def test_fail_fast_stops_at_the_related_tests(node_repo, framework):
    head = "import { it } from 'vitest';" if framework == "vitest" else ""
    far = name_of(framework, "far")
    repo = node_repo(
        shop(framework)
        | {
            "src/cart.js": CART.replace("module.exports =", "export default") if head else CART,
            far: head + "it('is far', () => { throw Error('far'); });",
        }
    )
    good = repo.read("src/cart.js")
    repo.write({"src/cart.js": good.replace("sum + price", "sum - price")})
    assert only(repo, framework, "--fail-fast").exit == 1
    assert len(outcomes(repo, framework)) == 2

    repo.write({"src/cart.js": good + "// No related test fails.\n"})
    assert list(blocking(only(repo, framework, "--fail-fast"))) == [f"{far}:1"]


def test_ava_is_read_from_its_tap(node_repo):
    tests = """
        import test from 'ava';
        import cart from './src/cart.js';

        test('adds up', (t) => {
          t.is(cart.total([1, 2]), 3);
        });
        test.todo('rounds');
    """
    files = {"src/cart.js": CART, "cart.test.mjs": tests}
    repo = node_repo({"package.json": manifest("ava", "ava"), **files})
    repo.write({"src/cart.js": BROKEN_CART})
    assert blocking(only(repo, "ava")) == {"cart.test.mjs:5": "regression-broken"}
    assert outcomes(repo, "ava")["cart.test.mjs::rounds"] != "passed"
