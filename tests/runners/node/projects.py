"""Small Node projects, and the installed packages that they link to."""

import json

from tests.support import TOOLCHAINS
from validate_core.testing import unavailable


def toolchain():
    modules = TOOLCHAINS / "node/node_modules"
    if not (TOOLCHAINS / "node/installed").is_file():
        unavailable("run .ci/toolchains/node.sh")
    return modules


def link_toolchain(folder, without=()):
    """A node_modules of links, so that caches and workspace links stay the repository's own."""
    for source in toolchain().iterdir():
        inner = source.iterdir() if source.name.startswith(("@", ".bin")) else [source]
        for each in inner:
            if each.name not in without and not each.name.startswith("."):
                link = folder / "node_modules" / each.relative_to(toolchain())
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(each)


def without_certificates(repo):
    """For a project that uses no TLS. Loading extra certificates doubles Node's start-up."""
    repo.env.pop("NODE_EXTRA_CA_CERTS", None)


def manifest(test=None, *tools, scripts=None, **more):
    content = {"name": "shop", "scripts": ({"test": test} if test else {}) | (scripts or {})}
    return json.dumps(content | {"devDependencies": dict.fromkeys(tools, "*")} | more, indent=2)


def only(repo, *checks_and_options):
    """A run of the named checks alone, which spares the scanners that every JS change gets."""
    checks, *options = checks_and_options
    return repo.run("--only", checks, *options)


def blocking(ran):
    """Each finding's location, with its kind; a check that `--only` left out is no finding here."""
    left_out = {f["id"] for f in ran.findings if f["kind"] == "gate-unmeasured"}
    ignored = {"semgrep", *(name for name in left_out if name.partition(".")[0] == "build")}
    return {f["location"]: f["kind"] for f in ran.findings if f["id"] not in ignored}


def outcomes(repo, check_id):
    return {test["id"]: test["outcome"] for test in repo.result(check_id)["tests"]}


CART = """
    function total(prices) {
      return prices.reduce((sum, price) => sum + price, 0);
    }

    function first(prices) {
      return prices[0].toFixed(2);
    }

    module.exports = { total, first };
"""
#: `total` gives a wrong value, and `first` throws on line 6.
BROKEN_CART = CART.replace("sum + price", "sum - price").replace("prices[0]", "prices[9]")

_IMPORTS = {
    "jest": "",
    "mocha": "",
    "vitest": "import { describe, it } from 'vitest';",
    "node-test": "import { describe, it } from 'node:test';",
}
COMMANDS = {"jest": "jest", "mocha": "mocha", "vitest": "vitest", "node-test": "node --test"}


def name_of(framework, stem):
    return f"test/{stem}.test." + ("mjs" if _IMPORTS[framework] else "js")


def source(framework, body):
    """A test file whose `body` starts on line 4."""
    if _IMPORTS[framework]:
        head = "import assert from 'node:assert';\nimport cart from '../src/cart.js';"
    else:
        head = "const assert = require('node:assert');\nconst cart = require('../src/cart.js');"
    return f"{_IMPORTS[framework]} // The cart.\n{head}\n{body}\n"


CART_TESTS = """describe('cart', () => {
  it('adds up (all)', () => {
    assert.strictEqual(cart.total([1, 2]), 3);
  });
  it('shows the first', () => {
    assert.strictEqual(cart.first([1]), '1.00');
  });
});"""


def shop(framework, script=None):
    tools = () if framework == "node-test" else (framework,)
    return {
        "package.json": manifest(script or COMMANDS[framework], *tools),
        "src/cart.js": CART,
        name_of(framework, "cart"): source(framework, CART_TESTS),
    }
