"""Changed lines, as `go test` measures them."""

import pytest

pytestmark = pytest.mark.slow
TAX = "package calc\n\nfunc Tax(n int) int {\n\treturn max(\n\t\tn*19,\n\t\t2,\n\t\t1,\n\t)\n}\n"
FILES = {
    "go.mod": "module example.com/calc\n\ngo 1.22\n",
    "tax.go": TAX,
    "one.go": "package calc\n\nfunc One() int { return 1 }\n",
    "one_test.go": 'package calc\n\nimport "testing"\n\n'
    "func TestOne(t *testing.T) {\n\tif One() != 1 {\n\t\tt.Fail()\n\t}\n}\n",
    "quality.md": "## Gates\n| Dimension | Bar | How checked |\n|-|-|-|\n"
    "| Coverage | 80% of changed lines | |\n",
}


def test_a_line_deleted_from_an_untested_call_is_uncovered_and_a_comment_is_not(make_repo):
    repo = make_repo(FILES)
    repo.write({"tax.go": TAX.replace("\treturn", "\t// In cents.\n\treturn")})
    assert repo.run().exit == 0
    repo.write({"tax.go": TAX.replace("\t\t2,\n", "")})
    assert "tax.go:4: not covered" in repo.run().finding(id="coverage")["citation"]
