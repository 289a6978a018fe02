"""What counts as new to ESLint's bulk suppressions and to Node's coverage tools."""

import json

import pytest

from tests.runners.node.projects import blocking, manifest, only, shop

pytestmark = pytest.mark.slow
BAR = "## Gates\n| Dimension | Bar | How checked |\n|-|-|-|\n| {} | {} | |\n"
CHANGED_LINES = BAR.format("Coverage", "80% of changed lines")
TAX = "exports.tax = (net) =>\n  Math.max(\n    net * 0.19,\n    1,\n  );\n"
LOOSE = "exports.a = (n) => n == 1;\nexports.b = (n) => n == 2;\n"


@pytest.mark.parametrize("framework", ["jest", "mocha"])
def test_a_later_line_of_a_statement_that_never_ran_is_uncovered(node_repo, framework):
    files = shop(framework) | {"quality.md": CHANGED_LINES, "src/tax.js": TAX}
    repo = node_repo(files)
    repo.write({"src/tax.js": TAX.replace("0.19,", "0.19, // The usual rate.")})
    assert blocking(only(repo, framework)) == {}
    repo.write({"src/tax.js": TAX.replace("0.19", "0.2")})
    assert "src/tax.js" in only(repo, framework).finding(id="coverage")["citation"]


def test_a_file_of_types_has_no_lines_though_c8_lists_them(node_repo):
    repo = node_repo(shop("mocha", "c8 --all --src src mocha") | {"quality.md": CHANGED_LINES})
    repo.write({"src/types.ts": "export type Price = {\n  cents: number;\n};\n"})
    assert blocking(only(repo, "mocha")) == {}
    assert repo.result("mocha")["measures"]["coverage_pct"] == 100


def test_a_bulk_suppression_does_not_pass_to_a_new_finding(node_repo):
    repo = node_repo(
        {
            "package.json": manifest(None, "eslint"),
            "eslint.config.js": "module.exports = [{ rules: { eqeqeq: 'error' } }];",
            "eslint-suppressions.json": json.dumps({"is.js": {"eqeqeq": {"count": 2}}}),
            "quality.md": BAR.format("Lint", "0 errors"),
            "is.js": LOOSE,
        }
    )
    repo.write({"is.js": LOOSE.replace("(n) => n == 2", "(n = 0) => n == 2")})
    assert blocking(only(repo, "eslint")) == {}
    added = "exports.none = (list) => list.length == 0;\n"
    for source in (LOOSE.replace("== 1", "=== 1") + added, LOOSE + added):
        repo.write({"is.js": source})
        found = only(repo, "eslint").findings
        assert [each["location"] for each in found if each["id"] == "eslint"] == ["is.js:3"]
