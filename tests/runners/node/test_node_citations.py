"""Where a failure is cited, and the command that repeats it."""

import json

import pytest

from tests.runners.node.projects import manifest

pytestmark = pytest.mark.slow

PRICE = "exports.half = (c) => c / 2;\nexports.twice = (c) => c * 2;\n"
ES_PRICE = PRICE.replace("exports.", "export const ")
IMPORTS = {
    "jest": 'const assert = require("assert"), { half, twice } = require("../price.js");',
    "vitest": 'import assert from "assert"; import { it } from "vitest";'
    ' import { half, twice } from "../price.js";',
}
IMPORTS["mocha"] = IMPORTS["jest"]
TESTS = """
it("halves", () => assert.equal(half(10), 5));
it("doubles", () => assert.equal(twice(2), 4));
"""
JEST_FLOOR = {"collectCoverage": True, "coverageThreshold": {"global": {"functions": 100}}}
VITEST_FLOOR = (
    "export default { test: { coverage: { enabled: true, thresholds: { functions: 100 } } } };"
)


def shop(framework, script, tests, files):
    return {
        ".gitignore": "node_modules\ncoverage\n",
        "package.json": manifest(script, framework),
        "price.js": ES_PRICE if framework == "vitest" else PRICE,
        "test/price.test.js": IMPORTS[framework] + tests,
        **files,
    }


@pytest.mark.parametrize(
    ("framework", "script", "files"),
    [
        ("jest", "jest", {"jest.config.json": json.dumps(JEST_FLOOR)}),
        ("vitest", "vitest run --coverage", {"vitest.config.mjs": VITEST_FLOOR}),
        ("mocha", "c8 --check-coverage --functions 100 mocha", {}),
        ("mocha", "c8 mocha", {".c8rc.json": '{"100": true}'}),
    ],
)
def test_the_command_for_one_test_passes_once_fixed_despite_a_floor(
    node_repo, framework, script, files
):
    repo = node_repo(shop(framework, script, TESTS, files))
    repo.write({"price.js": repo.read("price.js").replace("/ 2", "/ 3")})

    command = repo.run("--only", framework).finding(location="test/price.test.js:2")["reproduce"]

    assert repo.command("bash", "-c", command).exit == 1
    repo.git("checkout", "price.js")
    again = repo.command("bash", "-c", command)
    assert again.exit == 0, again


@pytest.mark.parametrize("framework", ["jest", "vitest", "mocha"])
def test_a_test_that_a_library_defines_is_cited_at_its_own_assertion(node_repo, framework):
    tests = """
require("prop")(it, "halves", () => {
  assert.equal(half(10), 5);
});
"""
    library = """
module.exports = (it, title, body) => it(`${title} (with seed=${process.pid})`, async () => {
  await null;
  try { body(); } catch (cause) { throw new Error("Property failed", { cause }); }
});
"""
    repo = node_repo(shop(framework, framework, tests, {}))
    repo.write({"node_modules/prop/index.js": "//\n" * 40 + library})
    repo.write({"price.js": repo.read("price.js").replace("/ 2", "/ 3")})

    found = repo.run("--only", framework).finding(id=framework)

    assert (found["location"], found["kind"]) == ("test/price.test.js:3", "regression-broken")
    assert repo.command("bash", "-c", found["reproduce"]).exit == 1
