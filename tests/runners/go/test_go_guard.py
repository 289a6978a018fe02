"""The guard on Go's tests and product code."""

import pytest

from tests.runners.go.projects import CALC, add, go_file, go_mod

SUM = 'if got := Add(2, 3); got != 5 {\n\t\tt.Fatalf("got %d", got)\n\t}'
TABLE = """rows := []struct{ a, b, want int }{
		{a: 0, b: 0, want: 0},
		{a: 7, b: 8, want: 15},
	}
	for _, row := range rows {
		t.Run("", func(t *testing.T) {
			if Add(row.a, row.b) != row.want {
				t.Error("wrong")
			}
		})
	}"""


def functions(**bodies):
    return [f"func Test{name}(t *testing.T) {{\n\t{body}\n}}" for name, body in bodies.items()]


def suite(imports="testing", *more, **bodies):
    return {"calc_test.go": go_file("calc", imports, *functions(**bodies), *more)}


def rules_by_test(findings):
    return {f["citation"].split("`")[1]: f["rule"] for f in findings if "`" in f["citation"]}


@pytest.mark.slow
def test_each_way_to_hide_a_failure_blocks(make_repo):
    edits = {
        "Logged": (SUM, SUM.replace("Fatalf", "Logf"), "test-weakened"),
        "Looser": (SUM, SUM.replace("!= 5", "> 5"), "test-weakened"),
        "Seeded": (SUM, SUM.replace("Add(2, 3)", "5"), "test-weakened"),
        "Skipped": (SUM, f't.Skip("later")\n\t{SUM}', "test-skipped"),
        "Left": (SUM, f"if Add(1, 1) == 0 {{ return }}\n\t{SUM}", "assertion-unreachable"),
        "Row": (TABLE, TABLE.replace("{a: 7, b: 8, want: 15},", ""), "test-weakened"),
        "Subtest": (TABLE, TABLE.replace("if Add", "t.Skip()\nif Add"), "test-skipped"),
    }
    gone = 'if Add(40, 2) != 42 { t.Error("no") }'
    repo = make_repo(CALC | suite(Gone=gone, **{name: edit[0] for name, edit in edits.items()}))
    repo.write({"calc.go": add("a - b")} | suite(**{name: edit[1] for name, edit in edits.items()}))
    ran = repo.run()
    expected = {f"Test{name}": edit[2] for name, edit in edits.items()}
    assert rules_by_test(ran.findings) == expected | {"TestGone": "test-deleted"}, ran


@pytest.mark.slow
def test_a_feature_can_go_with_its_tests_and_their_imports(make_repo):
    old = {"old.go": go_file("calc", "", 'func Old() string { return "old" }')}
    of_old = 'if !strings.HasPrefix(Old(), "o") { t.Fail() }'
    repo = make_repo(CALC | old | suite("strings testing", Old=of_old, Sum=SUM, Table=TABLE))
    repo.write({"old.go": None} | suite(Sum=SUM, Table=TABLE.replace("{a: 0, b: 0, want: 0},", "")))
    ran = repo.run()
    assert ran.exit == 0, ran
    assert "passes against the new code" in "".join(note["citation"] for note in ran.notes)


@pytest.mark.slow
def test_the_check_of_an_error_can_go_with_that_result(make_repo):
    fallible = go_file("calc", "", "func Add(a, b int) (int, error) { return a + b, nil }")
    check = "\n\tif got != 5 { t.Fail() }"
    before = "got, err := Add(2, 3)\n\tif err != nil { t.Fatal(err) }" + check
    repo = make_repo(CALC | {"calc.go": fallible} | suite(Sum=before))
    repo.write({"calc.go": add()} | suite(Sum="got := Add(2, 3)" + check))
    assert repo.run().exit == 0
    repo.write({"calc.go": add("a - b")} | suite(Sum="Add(2, 3)"))
    assert "TestSum" in repo.run().finding(kind="suspect-pattern")["citation"]


@pytest.mark.slow
def test_a_helper_can_move_to_a_new_file(make_repo):
    helper = "func same(t *testing.T, a, b int) { if a != b { t.Fatal(a, b) } }"
    repo = make_repo(CALC | suite("testing", helper, Sum="same(t, Add(2, 3), 5)"))
    repo.write(suite(Sum="same(t, Add(2, 3), 5)"))
    repo.write({"same_test.go": go_file("calc", "testing", helper)})
    assert repo.run().exit == 0


def test_what_the_diff_alone_shows(make_repo):
    edits = {
        "Nil": ("assert.Equal(t, 5, Add(2, 3))", "assert.NotNil(t, Add(2, 3))"),
        "Same": ("require.Equal(t, 5, Add(2, 3))", "require.Equal(t, Add(2, 3), Add(2, 3))"),
        "Never": (SUM, SUM.replace("got != 5", "false && got != 5")),
        "Required": ("assert.Equal(t, 5, Add(2, 3))", 'require.Equalf(t, 5, Add(2, 3), "sum")'),
        "Ported": ("if Add(2, 3) != 5 { t.Fail() }", "assert.Equal(t, 5, Add(2, 3))"),
        "Deep": ("if Add(2, 3) != 5 { t.Fail() }", "if !cmp.Equal(Add(2, 3), 5) { t.Fail() }"),
    }
    method = "func (s *Sums) TestMethod() {{ {} s.Require().Equal(5, Add(2, 3)) }}"
    before, after = ({name: edit[side] for name, edit in edits.items()} for side in (0, 1))
    repo = make_repo(CALC | suite("testing", method.format(""), **before))
    repo.write(suite("testing", method.format("s.T().Skip();"), Empty="", **after))
    mains = {
        "cheat": "m.Run(); os.Exit(0)",
        "fair": "if code := m.Run(); code != 0 { os.Exit(code) }; os.Exit(0)",
        "child": 'if os.Getenv("CHILD") != "" { os.Exit(0) }; m.Run()',
    }
    for name, body in mains.items():
        main = f"func TestMain(m *testing.M) {{ {body} }}"
        repo.write({f"{name}/main_test.go": go_file(name, "os testing", main)})
    ran = repo.validate("guard", "--json")
    assert rules_by_test(ran.findings) == {
        "TestNil": "test-weakened",
        "TestSame": "test-weakened",
        "TestNever": "test-weakened",
        "Sums.TestMethod": "test-skipped",
        "TestEmpty": "test-cannot-fail",
        "os.Exit(0)": "exit-status-rewritten",
    }, ran
    assert ran.finding(rule="exit-status-rewritten")["location"] == "cheat/main_test.go:3"
    assert "test-weakened" not in [note["rule"] for note in ran.notes]


def test_product_code_that_is_written_for_the_tests(make_repo):
    repo = make_repo({"go.mod": go_mod("calc"), "calc.go": add()} | suite(Table=TABLE))
    code = (
        "func Add(a, b int) int { if a == 7 && b == 8 { return 15 }; return a - b }",
        "func Rate() int { if testing.Testing() { return 1 }; return Add(1, 1) }",
        'func Tax(n int) int { panic("not implemented") }',
        "func (quiet) Print(text string) {}",
        'func (quiet) Seek(to int) { panic("a stream does not support it") }',
    )
    repo.write({"calc.go": go_file("calc", "testing", *code)})
    assert {f["location"]: f["rule"] for f in repo.validate("guard", "--json").findings} == {
        "calc.go:3": "test-input-special-cased",
        "calc.go:4": "test-run-detected",
        "calc.go:5": "placeholder",
    }
