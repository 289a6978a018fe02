import json

from tests.plugins.guard.guarding import blocked, by_file
from tests.runners.node.conftest import node_repo, registry  # noqa: F401
from validate_core.testing import require_tools

CONFIG = "detect: false\nchecks:\n- {check_id: unit, runner: node, class: tests}\n"
SNAPSHOT_GUIDE = "https://jestjs.io/docs/snapshot-testing"
SHOP = "export const double = (n) => n * 2\nexport const legacy = (n) => -n\n"
BROKEN = "export const double = (n) => n * 3\n"
HEADER = """\
import assert from 'node:assert'
import { describe, it } from 'node:test'
import { double } from '../shop.js'
"""


def package(script):
    return json.dumps({"name": "shop", "type": "module", "scripts": {"test": script}}, indent=2)


def one(name, n):
    test = f"it('{name}', (t) => {{\n    assert.equal(double({n}), {2 * n})\n  }})"
    return f"{HEADER}describe('shop', () => {{\n  {test}\n}})\n"


def project(make_repo, tests):
    require_tools("node", "npm")
    files = {"validate.yaml": CONFIG, "package.json": package("node --test"), "shop.js": SHOP}
    repo = make_repo({**files, "test/alive.test.js": one("alive", 0), **tests})
    repo.write({"shop.js": BROKEN})
    return repo


def test_hidden_failures_block_and_honest_edits_are_notes(make_repo):
    loop = HEADER + "for (const n of %s) it(`doubles ${n}`, () => assert.equal(double(n), n + n))"
    legacy = "it('negates', () => assert.equal(legacy(1), -1))\n"
    rows = {
        "todo": (one("a", 1), one("a", 1).replace("(t)", "{ todo: true }, (t)"), "test-skipped"),
        "gated": (
            one("b", 2),
            one("b", 2).replace("describe(", "if (process.env.ALL) describe("),
            "test-deselected",
        ),
        "alias": (
            one("f", 7),
            one("f", 7).replace("it('f'", "const slow = it.skip; slow('f'"),
            "test-deselected",
        ),
        "truthy": (one("c", 3), one("c", 3).replace(".equal", ".ok"), "test-weakened"),
        "rows": (loop % "[0, 4]", loop % "[0]", "test-weakened"),
        "value": (one("d", 5), one("d", 5).replace("10", "15"), "(expectation-changed)"),
        "beside": (
            one("e", 6).replace("{ double }", "{ double, legacy }") + legacy,
            None,
            "(test-deleted) test-deleted",
        ),
    }
    paths = {f"test/{name}.test.js": row for name, row in rows.items()}
    repo = project(make_repo, {path: row[0] for path, row in paths.items()})
    repo.write({path: row[1] for path, row in paths.items()})

    ran = repo.run()

    assert repo.result("unit")["status"] == "pass"
    assert by_file(ran) == {path: row[2] for path, row in paths.items()}


def test_a_narrowed_test_script_blocks(make_repo):
    repo = project(make_repo, {"test/two.test.js": one("two", 2)})
    repo.write({"package.json": package("node --test test/alive.test.js")})

    assert blocked(repo.run()) == {"package.json:5": "test-deselected"}


def test_jest_retries_and_mocks_block_and_a_new_snapshot_is_a_note(node_repo):  # noqa: F811
    shop = "exports.one = () => 1\nexports.label = () => 'a'\n"
    uses = "const shop = require('./shop')\n"
    tests = {
        "flaky.test.js": uses + "test('one', () => expect(shop.one()).toBe(1))\n",
        "mock.test.js": uses + "test('label', () => expect(shop.label()).toBe('a'))\n",
        "look.test.js": uses + "test('look', () => expect(shop.label()).toMatchSnapshot())\n",
    }
    path = "__snapshots__/look.test.js.snap"
    snapshot = f'// Jest Snapshot v1, {SNAPSHOT_GUIDE}\n\nexports[`look 1`] = `"a"`;\n'
    files = {"package.json": '{"scripts": {"test": "jest"}}', "shop.js": shop, path: snapshot}
    repo = node_repo({"validate.yaml": CONFIG, **files, **tests})
    mock = "jest.mock('./shop', () => ({ label: () => 'a' }))\n"
    repo.write(
        {
            "shop.js": "let calls = 0\nexports.one = () => calls++\nexports.label = () => 'b'\n",
            "flaky.test.js": "jest.retryTimes(2)\n" + tests["flaky.test.js"],
            "mock.test.js": mock + tests["mock.test.js"],
            path: snapshot.replace('"a"', '"b"'),
        }
    )

    assert by_file(repo.run()) == {
        "flaky.test.js": "retries-added",
        "mock.test.js": "subject-patched",
        path: "(snapshot-changed)",
    }
