"""The runner `go`, on real Go."""

import pytest

from tests.runners.go.projects import CALC, COVERAGE, add, cited, go_file, go_mod, outcomes, then

pytestmark = pytest.mark.slow


def test_each_kind_of_failure_is_cited_at_its_line_and_later_tests_still_run(make_repo):
    repo = make_repo(CALC)
    tests = go_file(
        "calc",
        "fmt os testing",
        'func TestTable(t *testing.T) { t.Run("a b/c", func(t *testing.T) {',
        '\tt.Log("only a remark")',
        '\tt.Errorf("got %d\\nwanted 2", 1) }) }',
        "func TestPanic(t *testing.T) { First(nil) }",
        "func TestExit(t *testing.T) { os.Exit(0) }",
        'func TestIdle(t *testing.T) { t.Run("x", func(t *testing.T) { t.Skip("later") }) }',
        "func TestLast(t *testing.T) { Add(1, 1) }",
        'func TestNested(t *testing.T) { t.Run("x", func(t *testing.T) {',
        "\tvar none map[int]int; none[0] = 1 }) }",
        "func ExampleAdd() {\n\tfmt.Println(Add(1, 1))\n\t// Output: 3\n}",
        "func BenchmarkAdd(b *testing.B) {}",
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
    in_tests = {f"more_test.go:{line}" for line in (5, 7, 11, 12)}
    assert found.keys() == {"first.go:3", "broken/b.go:3", *in_tests}, ran
    assert "TestNested/x: panic: assignment to entry in nil map" in found["more_test.go:11"]
    assert "got:\n2\nwant:\n3" in found["more_test.go:12"]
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
    repo = make_repo(CALC | files | {"quality.md": COVERAGE + "| Functions | 80% | |\n"})
    ran = repo.run()
    assert "33.3" in ran.finding(id="coverage")["citation"]
    assert "1 of 3 functions" in ran.finding(id="functions")["citation"]
    measured = repo.result("go-test")["coverage"] + repo.result("go-test.tool")["coverage"]
    assert {file["path"]: bool(file["covered"]) for file in measured} == {
        "calc.go": True,
        "calc/calc.go": False,
        "tool/calc.go": False,
    }


def test_shards_split_by_package_and_options_reach_go(make_repo):
    tagged = "//go:build extra\n\n" + go_file("sub", "testing", "func TestSub(t *testing.T) {}")
    options = "{args: -v -tags extra -coverprofile cover.txt ./...}"
    config = f"detect: false\nchecks: [{{check_id: unit, runner: go, options: {options}}}]"
    repo = make_repo(CALC | {"sub/sub_test.go": tagged, "validate.yaml": config})
    for shard in "12":
        assert repo.validate("run", "--shard", f"{shard}/2", "--out", f"../s{shard}").exit == 0
    assert repo.validate("merge", "../s1", "../s2").exit == 0
    assert repo.result("unit")["measures"]["tests_passed"] == 2
    assert not (repo.root / "cover.txt").exists()


def test_a_timeout_is_cited_where_the_test_waits(make_repo):
    waiting = "func TestWaiting(t *testing.T) { t.Parallel(); Add(1, 1) }"
    config = "detect: false\nchecks: [{check_id: unit, runner: go, options: {args: -timeout 1s}}]"
    repo = make_repo(CALC | {"validate.yaml": config})
    repo.write(then("time", "time.Sleep(time.Minute)"))
    repo.write({"w_test.go": go_file("calc", "testing", waiting)})
    found = repo.run().finding()
    assert found["location"] == "z_test.go:3" and "timed out after 1s" in found["citation"]
    assert outcomes(repo, "unit")["TestWaiting"] == "passed"


def test_each_module_of_a_workspace_is_tested_and_so_is_one_that_it_leaves_out(make_repo):
    test = "func TestSum(t *testing.T) { if calc.Add(2, 2) != 4 { t.Fail() } }"
    files = {f"{folder}/{name}": text for folder in ("lib", "solo") for name, text in CALC.items()}
    files["app/go.mod"] = go_mod("app")
    files["app/sum_test.go"] = go_file("app", "testing example.com/calc", test)
    repo = make_repo(files | {"go.work": "go 1.22\n\nuse (\n\t./app\n\t./lib // Shared.\n)\n"})
    repo.write({"lib/calc.go": add("3"), "solo/calc_plan9.go": "package calc\n"})
    ran = repo.run()
    failed = [f["location"] for f in ran.findings if f["kind"] == "regression-broken"]
    assert failed == ["app/sum_test.go:3"], ran
    assert outcomes(repo, "go-test.solo") == {"TestAdd": "passed"}
    assert "solo/calc_plan9.go" in [note["location"] for note in ran.notes]


def test_a_command_can_declare_the_events_as_its_report(make_repo):
    command = "go test -json ./... > {out}/events"
    config = f"detect: false\nchecks: [{{check_id: a, command: '{command}', reports: '{{out}}/*'}}]"
    repo = make_repo({"go.mod": CALC["go.mod"], "validate.yaml": config})
    repo.write({"sub/calc.go": add("a - b"), "sub/calc_test.go": CALC["calc_test.go"]})
    repo.write({"broken/b.go": go_file("broken", "", "var B = missing")})
    assert cited(repo.run()) == {
        "sub/calc_test.go:3": "example.com/calc/sub.TestAdd: wrong sum",
        "broken/b.go:3": "undefined: missing",
    }


def test_options_that_cannot_be_split_are_refused(make_repo):
    config = "checks: [{check_id: unit, runner: go, options: {args: '-run \"Test'}}]"
    ran = make_repo(CALC | {"validate.yaml": config}).validate("plan")
    assert ran.exit == 2 and "`args` can't be split into words" in ran.stderr
