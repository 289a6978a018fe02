"""Small Go modules for the tests."""

from tests.support import TOOLCHAINS

GO_VARIABLES = {"GOCACHE": str(TOOLCHAINS / "go-cache"), "GOPROXY": "off"}


def go_file(package, imports, *lines):
    """`lines` start at line 3."""
    listed = "; ".join(f'"{name}"' for name in imports.split())
    return "\n".join([f"package {package}", f"import ({listed})", *lines, ""])


def go_mod(name, more=""):
    return f"module example.com/{name}\n\ngo 1.22\n{more}"


def add(result="a + b"):
    return go_file("calc", "", "func Add(a, b int) int {", f"\treturn {result}", "}")


def then(imports, body):
    test = f"func TestZ(t *testing.T) {{ {body} }}"
    return {"z_test.go": go_file("calc", f"testing {imports}", test)}


def cited(ran):
    return {found["location"]: found["citation"] for found in ran.findings}


def outcomes(repo, check="go-test"):
    return {test["name"]: test["outcome"] for test in repo.result(check)["tests"]}


TEST_ADD = 'func TestAdd(t *testing.T) { if Add(1, 2) != 3 { t.Error("wrong sum") } }'
CALC = {
    "go.mod": go_mod("calc"),
    "calc.go": add(),
    "calc_test.go": go_file("calc", "testing", TEST_ADD),
}
COVERAGE = "## Gates\n\n| Dimension | Bar | How checked |\n|-|-|-|\n| Coverage | ≥ 80% | |\n"
