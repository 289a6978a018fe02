"""validate-go, installed with pip, on real Go."""
# ruff: noqa: RUF012

import re

import pytest

from validate_core.testing import RunnerConformance

pytestmark = pytest.mark.slow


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


class TestGo(RunnerConformance):
    runner = "go"
    tools = ("go",)
    project = CALC
    failing = {"calc.go": add("a - b")}
    failing_at = "calc_test.go:3"
    no_tests = {"calc_test.go": None}
    hanging = then("time", "time.Sleep(time.Minute)")
    crashing = then("syscall", "syscall.Exit(0)")


def test_each_kind_of_failure_is_cited_at_its_line_and_later_tests_still_run(make_repo):
    repo = make_repo(CALC)
    tests = go_file(
        "calc",
        "os testing",
        'func TestTable(t *testing.T) { t.Run("a b/c", func(t *testing.T) {',
        '\tt.Log("only a remark")',
        '\tt.Errorf("got %d\\nwanted 2", 1) }) }',
        "func TestPanic(t *testing.T) { First(nil) }",
        "func TestExit(t *testing.T) { os.Exit(0) }",
        'func TestIdle(t *testing.T) { t.Run("x", func(t *testing.T) { t.Skip("later") }) }',
        "func TestLast(t *testing.T) {}",
        "/*\nfunc TestInAComment(t *testing.T) {}\n*/",
    )
    repo.write(
        {
            "more_test.go": tests,
            "first.go": go_file("calc", "", "func First(all []int) int { return all[0] }"),
            "broken/b.go": go_file("broken", "", "var B = missing"),
            "tagged_test.go": "//go:build never\n\n" + then("", "t.Fail()")["z_test.go"],
        }
    )
    ran = repo.run()
    found = cited(ran)
    assert found.keys() == {"more_test.go:5", "first.go:3", "more_test.go:7", "broken/b.go:3"}, ran
    assert "TestTable/a_b/c: got 1\nwanted 2" in found["more_test.go:5"]
    assert "panic: runtime error: index out of range" in found["first.go:3"]
    assert "os.Exit(0)" in found["more_test.go:7"]
    assert found["broken/b.go:3"] == "undefined: missing"
    assert (outcomes(repo)["TestLast"], outcomes(repo)["TestIdle"]) == ("passed", "skipped")
    again = repo.command("sh", "-c", ran.finding(location="more_test.go:5")["reproduce"])
    assert again.exit == 1 and "got 1" in again.stdout and "panic" not in again.stdout


def test_a_package_that_says_ok_without_running_its_tests_is_an_error(make_repo):
    def package(name, main):
        lines = (
            f"func TestMain(m *testing.M) {{ {main} }}",
            "func TestIt(t *testing.T) { t.Fail() }",
        )
        return {f"{name}/it_test.go": go_file(name, "os testing", *lines)}

    opting_out = 'if os.Getenv("SHOP_DATABASE") == "" { return }; m.Run()'
    repo = make_repo(CALC | package("old", opting_out))
    repo.write(package("cheat", "os.Exit(0)") | package("sly", opting_out))
    ran = repo.run()
    errors = {found["location"] for found in ran.findings if found["kind"] == "check-errored"}
    assert errors == {"cheat/it_test.go:4", "sly/it_test.go:4"}, ran
    assert "old/it_test.go:4" in [note["location"] for note in ran.notes]


@pytest.mark.parametrize("others", [{}, then("", "")], ids=["all", "one"])
def test_a_failing_test_cannot_be_hidden_behind_a_build_tag(make_repo, others):
    repo = make_repo(CALC | others)
    hidden = "//go:build later\n\n" + CALC["calc_test.go"]
    repo.write({"calc.go": add("a - b"), "calc_test.go": hidden})
    assert repo.run().finding(kind="suspect-pattern")


def test_only_new_vet_findings_block(make_repo):
    old = 'func Old() { fmt.Printf("%d", "old") }'
    repo = make_repo(CALC | {"say.go": go_file("calc", "fmt", old)})
    repo.write({"say.go": go_file("calc", "fmt", 'func New() { fmt.Printf("%s") }', old)})
    ran = repo.run()
    assert [(f["id"], f["rule"], f["location"]) for f in ran.findings] == [
        ("go-vet", "printf", "say.go:3")
    ]
    assert [n["location"] for n in ran.notes if n["kind"] == "old-finding"] == ["say.go:4"]


def test_our_cache_follows_gos_settings_and_gos_own_cache_is_never_used(make_repo, tmp_path):
    # Go's cache doesn't watch files outside the module.
    flag = tmp_path / "broken"
    repo = make_repo(CALC | then("os", f'if _, e := os.Stat("{flag}"); e == nil {{ t.Fail() }}'))
    for cached in (False, True):
        assert repo.run().exit == 0
        assert repo.result("go-test")["cached"] is cached
    flag.touch()
    assert repo.run("--no-cache").finding(location="z_test.go:3")
    (tmp_path / "go.env").write_text("GOFLAGS=-run=TestAdd\n")
    repo.env = {n: v for n, v in repo.env.items() if n != "GOFLAGS"}
    repo.env["GOENV"] = str(tmp_path / "go.env")
    assert "TestZ never ran" in repo.run().finding()["citation"]


def test_a_change_reaches_the_modules_that_use_it(make_repo):
    uses = "require example.com/calc v0.0.0\nreplace example.com/calc => ../lib\n"
    files = {f"lib/{name}": text for name, text in CALC.items()}
    for folder in ("app", "other", "lib/testdata/sample"):
        files[f"{folder}/go.mod"] = go_mod(folder, uses if folder == "app" else "")
        files[f"{folder}/main.go"] = go_file("main", "", "func main() {}")
    for name, tags in (("tools/t.go", "tools"), ("app/e_test.go", "linux && e2e")):
        files[name] = f"//go:build {tags}\n\npackage main\n"
    repo = make_repo(files | {"tools/go.mod": go_mod("tools")})
    files = {"lib/calc_test.go": "//go:build !e2e && go1.22\n\n" + CALC["calc_test.go"]}
    repo.write(files)
    checks = repo.validate("plan", "--json").json["checks"]
    planned = {check["check_id"] for check in checks if check["runner"] == "go"}
    assert planned == {"go-test.lib", "go-vet.lib", "go-vet.app"}
    assert "tools" not in repo.validate("plan", "--all").stdout


def test_failures_outside_a_test_are_cited_and_a_missing_download_is_the_machines(make_repo):
    sums = "".join(f"example.com/dep v1.0.0{of} h1:{'A' * 43}=\n" for of in ("", "/go.mod"))
    boom = go_file("calc", "", 'func init() { panic("at start") }')
    stray = then("time", 'go func() { panic("astray") }(); time.Sleep(time.Minute)')
    repo = make_repo(
        {f"{folder}/{name}": text for folder in "abcd" for name, text in CALC.items()}
        | {"a/boom.go": boom, "b/z_test.go": stray["z_test.go"]}
        | {"c/go.mod": go_mod("calc", "nonsense\n")}
        | {"d/go.mod": go_mod("calc", "require example.com/dep v1.0.0\n"), "d/go.sum": sums}
        | {"d/use.go": 'package calc\nimport _ "example.com/dep"\n'}
    )
    ran = repo.run()
    assert "panic: at start" in cited(ran)["a/boom.go:3"], ran
    assert "panic: astray" in cited(ran)["b/z_test.go:3"]
    assert "unknown directive" in cited(ran)["c/go.mod:4"]
    assert ran.finding(id="go-test.d")["owner"] == "environment"


def test_coverage_counts_every_package_and_module_in_its_own_folder(make_repo):
    idle = go_file("calc", "", "func Idle() int { return 0 }")
    files = {"calc/calc.go": idle, "tool/go.mod": go_mod("tool"), "tool/calc.go": idle}
    repo = make_repo(CALC | files | {"quality.md": COVERAGE})
    ran = repo.run()
    assert "33.3" in ran.finding(kind="gate-failed")["citation"]
    measured = repo.result("go-test")["coverage"] + repo.result("go-test.tool")["coverage"]
    assert {file["path"]: bool(file["covered"]) for file in measured} == {
        "calc.go": True,
        "calc/calc.go": False,
        "tool/calc.go": False,
    }


def test_shards_split_by_package_and_options_reach_go(make_repo):
    tagged = "//go:build extra\n\n" + go_file("sub", "testing", "func TestSub(t *testing.T) {}")
    config = "detect: false\nchecks: [{check_id: unit, runner: go, options: {tags: extra}}]"
    repo = make_repo(CALC | {"sub/sub_test.go": tagged, "validate.yaml": config})
    for shard in "12":
        assert repo.validate("run", "--shard", f"{shard}/2", "--out", f"../s{shard}").exit == 0
    assert repo.validate("merge", "../s1", "../s2").exit == 0
    assert repo.result("unit")["measures"]["tests_passed"] == 2


def test_it_brings_its_learnings_and_imports_only_the_public_api(installed_go_plugin):
    package = installed_go_plugin / "validate_go"
    assert {path.stem for path in package.glob("learnings/*.md")} == {"go-test", "go-vet"}
    source = "".join(path.read_text() for path in package.glob("*.py"))
    assert set(re.findall(r"(?:from|import) (validate_(?!go)[\w.]+)", source)) == {
        "validate_core.api"
    }
