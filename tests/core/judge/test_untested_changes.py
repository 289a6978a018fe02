"""A change validates only if the tests of its project ran."""

import json

import pytest

from tests.core.commands import check, config
from validate_core.testing import require_tools

PRICE = "package price\n\nfunc Double(n int) int { return n * 2 }\n"
GO = {
    "go.mod": "module example.com/till\n\ngo 1.21\n",
    "price/price.go": PRICE,
    "price/price_test.go": """
        package price

        import "testing"

        func TestDouble(t *testing.T) {
            if Double(3) != 6 {
                t.Fail()
            }
        }
    """,
}
GO_EDIT = {"price/price.go": PRICE.replace("n * 2", "n + n")}
LIB = "pub fn one() -> u8 { 1 }\n\n#[test]\nfn is_one() { assert_eq!(one(), 1); }\n"
RUST = {
    ".gitignore": "target/\nCargo.lock\n",
    "Cargo.toml": '[package]\nname = "till"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": LIB,
}
PYTHON = {"till.py": "RATE = 2\n", "test_till.py": "def test_rate():\n    assert 2\n"}


def inside(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


def judged(make_repo, files, edit, *checks):
    repo = make_repo({**files, "validate.yaml": config(*checks or [check("style")])})
    repo.write(edit)
    return repo.run()


def untested(ran):
    return [found["location"] for found in ran.findings if found["kind"] == "tests-not-run"]


def test_unrun_tests_block_until_a_person_accepts_that_content(make_repo):
    repo = make_repo({**GO, "validate.yaml": config(check("style"))})
    repo.write(GO_EDIT)
    found = repo.run().finding(kind="tests-not-run", location="price/price.go")
    assert "price/price_test.go" in found["citation"]
    assert "command: go test ./..." in found["advice"]
    assert repo.validate("accept", found["fingerprint"], "--reason", "ran elsewhere").exit == 0
    assert repo.run().exit == 0
    repo.write({"price/price.go": PRICE.replace("2", "3")})
    assert untested(repo.run()) == ["price/price.go"]


@pytest.mark.parametrize(
    ("files", "edit"),
    [
        (RUST, {"src/lib.rs": LIB + "\n"}),
        (RUST, {"src/lib.rs": "pub fn one() -> u8 { 2 }\n"}),
        (GO | {"price/tax.go": "package price\n"}, {"price/tax.go": None}),
        (GO, {"go.mod": "module example.com/other\n"}),
        (GO, {"price/fast.c": "int fast;\n"}),
        (GO, {"internal/templates/page.go": "package templates\n"}),
        (GO | inside("samples", {"a_test.go": "func TestA() {}"}), {"samples/a.go": "package a"}),
        (GO | {"price/rates.go": "//go:embed all:rates\n"}, {"price/rates/eu.csv": "20\n"}),
        (PYTHON | {"till.py": "from fixtures import cup\n"}, {"fixtures/cup.py": "ROUND = 1\n"}),
        (PYTHON, {"till.py": "RATE = 3\n"}),
        ({"till.py": "", "tests/smoke.py": "assert 1\n"}, {"till.py": "RATE = 3\n"}),
        ({"package.json": "{}", "test/run.js": "if (0) throw 1;\n"}, {"till.js": "1;\n"}),
        ({"Gemfile": "", "spec/till_spec.rb": "describe 'x' do\nend\n"}, {"lib/till.rb": "1\n"}),
        (
            {"pom.xml": "<project/>", "src/test/java/com/example/ATest.java": "@Test void a() {}"},
            {"src/main/java/com/example/A.java": "class A {}\n"},
        ),
        (
            {"Cargo.toml": "[workspace]\n", "core/Cargo.toml": "", **inside("app", RUST)},
            {"core/src/lib.rs": "pub fn two() {}\n"},
        ),
    ],
)
def test_a_source_whose_tests_did_not_run_blocks(make_repo, files, edit):
    assert untested(judged(make_repo, files, edit)) == list(edit)


@pytest.mark.parametrize(
    ("files", "edit"),
    [
        ({"go.mod": "module a\n", "price/price.go": PRICE}, GO_EDIT),
        (GO, {"README.md": "A till.\n", "scripts/release.py": "print(1)\n"}),
        (GO, {"examples/hello/main.go": "package main\n", "vendor/x/x.go": "package x\n"}),
        (inside("examples/client", GO), inside("examples/client", GO_EDIT)),
        (inside("tests/projects/go", GO), inside("tests/projects/go", GO_EDIT)),
        (GO | {"price/rates.go": "//go:embed rates\n"}, {"price/notes.txt": "Rates.\n"}),
        (PYTHON | {"tests/util.py": "import fixtures\n"}, {"fixtures/cup.py": "ROUND = 1\n"}),
        ({"tests/golden/out.js": "assert(1); test('a');\n"}, {"web/menu.js": "1;\n"}),
        ({"tests/perf/ramp.js": "if (0) throw 1;\n"}, {"web/menu.js": "1;\n"}),
        (inside("old", GO), dict.fromkeys(inside("old", GO))),
        ({"package.json": "{}", "src/ab-test.js": "throw 1;\n"}, {"src/till.js": "1;\n"}),
    ],
)
def test_a_change_with_no_tests_to_wait_for_validates(make_repo, files, edit):
    assert judged(make_repo, files, edit).exit == 0


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("go test ./...", {}),
        ("cd price && go test", {}),
        ("make ci", {"Makefile": "GO ?= go\nci: unit\nunit:\n\t@$(GO) test ./... >/dev/null\n"}),
        ("./ci", {"ci": "#!/bin/sh\nset -e\ngo vet ./...\ngo test ./... >/dev/null\n"}),
        ("make ci", {"Makefile": "include all.mk\n", "all.mk": "ci:\n\t@go test ./...\n"}),
    ],
)
def test_a_plain_command_that_runs_the_tests_accounts_for_them(make_repo, command, files):
    require_tools("go", "make")
    assert judged(make_repo, GO | files, GO_EDIT, check("all", command)).exit == 0


@pytest.mark.parametrize(
    "declared",
    [
        check("vet", "go vet ./..."),
        check("compiles", "go test -c -o /dev/null ./price"),
        check("style", "make lint"),
        check("misnamed", "make lint", **{"class": "tests"}),
        check("part", "go test ./tax/..."),
        check("said", "echo go test ./... && test -d price"),
        check("unit", "python -m pytest -q -p no:cacheprovider", **{"class": "tests"}),
        {"check_id": "unit", "runner": "python", "class": "tests"},
        check("other", "go test ./...", cwd="tools/lint"),
    ],
)
def test_an_unrelated_check_accounts_for_nothing(make_repo, declared):
    require_tools("go", "make")
    files = GO | PYTHON | inside("tools/lint", GO)
    files["tax/tax_test.go"] = 'package tax\n\nimport "testing"\n\nfunc TestA(t *testing.T) {}\n'
    files["Makefile"] = "lint:\n\tgo vet ./...\ntest:\n\tgo test ./...\n"
    ran = judged(make_repo, files, GO_EDIT, declared)
    assert [found["kind"] for found in ran.findings] == ["tests-not-run"]


def test_go_test_does_not_reach_a_module_inside_its_own(make_repo):
    require_tools("go")
    files, edit = GO | inside("sdk", GO), inside("sdk", GO_EDIT) | GO_EDIT
    ran = judged(make_repo, files, edit, check("unit", "go test ./..."))
    assert untested(ran) == ["sdk/price/price.go"]
    both = "for each in . sdk; do (cd $each && go test ./...); done"
    assert judged(make_repo, files, edit, check("unit", both)).exit == 0


@pytest.mark.parametrize("manifest", ["pyproject.toml", "requirements.txt"])
def test_a_report_shows_which_projects_ran(make_repo, manifest):
    inner = inside("tax", {manifest: "", "test_tax.py": PYTHON["test_till.py"]})
    files = PYTHON | inner | {"pytest.ini": "[pytest]\ntestpaths = test_till.py\n"}
    edit = {"till.py": "RATE = 3\n", "tax/tax.py": "RATE = 1\n"}
    ran = judged(make_repo, files, edit, {"check_id": "unit", "runner": "python"})
    assert untested(ran) == ["tax/tax.py"]


def test_the_class_is_the_teams_word_for_a_command_that_cannot_be_read(make_repo):
    declared = check("unit", "sleep 0", **{"class": "tests"})
    assert judged(make_repo, GO, GO_EDIT, declared).exit == 0


def test_a_manifest_chooses_its_own_checks_and_is_told_what_they_miss(make_repo, tmp_path):
    repo = make_repo(GO)
    repo.write(GO_EDIT)
    (manifest := tmp_path / "checks.yaml").write_text(json.dumps({"checks": [check("style")]}))
    ran = repo.run("--manifest", str(manifest))
    assert ran.exit == 0
    assert "tests-not-run" in [note["kind"] for note in ran.notes]


def test_a_compiled_test_that_is_older_than_the_change_proves_nothing(make_repo):
    require_tools("cc")
    files = {
        ".gitignore": "run-tests\n",
        "rate.c": "int rate(void) { return 20; }\n",
        "tests/rate_test.c": "int rate(void);\nint main(void) { return rate() != 20; }\n",
        "validate.yaml": config(check("unit", "./run-tests")),
    }
    repo, build = make_repo(files), ("cc", "-o", "run-tests", "rate.c", "tests/rate_test.c")
    repo.command(*build)
    repo.write({"rate.c": "int rate(void) { return 2 * 10; }\n"})
    assert repo.run().finding(kind="stale-build")["location"] == "rate.c"
    repo.command(*build)
    assert repo.run().exit == 0


@pytest.mark.parametrize(
    ("command", "left"),
    [
        ("cargo test", ["tax/src/lib.rs"]),
        ("cargo test -p tax", ["src/lib.rs"]),
        ("cargo test --workspace", []),
    ],
)
def test_a_plan_says_which_crates_its_command_would_leave_untested(make_repo, command, left):
    files = RUST | inside("tax", RUST) | {"validate.yaml": config(check("unit", command))}
    files["tax/Cargo.toml"] = RUST["Cargo.toml"].replace("till", "tax")
    files["Cargo.toml"] += '\n[workspace]\nmembers = ["tax"]\n'
    repo = make_repo(files)
    repo.write({"src/lib.rs": LIB + "\n", "tax/src/lib.rs": LIB + "\n"})
    assert untested(repo.validate("plan", "--json")) == left


@pytest.mark.parametrize(
    ("command", "left"),
    [
        ("python -u tests/smoke.py", []),
        ("for each in tests/*.py; do python $each; done", []),
        ("python -m ruff check tests/smoke.py", ["till.py"]),
    ],
)
def test_a_script_that_tests_without_a_framework_counts(make_repo, command, left):
    repo = make_repo({"tests/smoke.py": "assert 1\n", "validate.yaml": config(check("a", command))})
    repo.write({"till.py": "RATE = 3\n"})
    assert untested(repo.validate("plan", "--json")) == left


PYTEST = "python -m pytest -q -p no:cacheprovider"
UNITTEST = "import unittest\n\nclass A(unittest.TestCase):\n    def test_a(self):\n        pass\n"
RULE = f"spec:\n\t@{PYTEST} >/dev/null\n"


@pytest.mark.parametrize(
    ("command", "files", "said"),
    [
        ("make spec", {"Makefile": RULE, "spec/notes.txt": ""}, "is up to date"),
        ("make spec", {"Makefile": ".PHONY: spec\n" + RULE, "spec/notes.txt": ""}, None),
        ("make tools spec", {"Makefile": "tools:\n" + RULE}, None),
        ("python -m unittest || true", {}, "Ran 0 tests"),
        ("python -m unittest", {"test_more.py": UNITTEST}, None),
        (f"python -m unittest; {PYTEST}", {}, None),
        (f"{PYTEST}; echo over", {"test_more.py": "def test_a():\n    assert 0\n"}, "1 failed"),
        (f"echo 1 failed in 0.10s; {PYTEST}", {}, None),
    ],
)
def test_a_log_can_belie_a_clean_exit(make_repo, command, files, said):
    require_tools("make")
    ran = judged(make_repo, PYTHON | files, {"till.py": "RATE = 3\n"}, check("unit", command))
    assert ran.exit == (1 if said else 0)
    if said:
        assert said in ran.finding(kind="tests-not-run")["citation"]


@pytest.mark.parametrize(
    ("tag", "options", "left"),
    [
        ("small", "", ["price/price.go"]),
        ("small", "-tags small -run Nothing", ["price/price.go"]),
        ("small", "-tags small", []),
        ("integration", "", []),
    ],
)
def test_go_must_run_a_test_of_the_changed_package(make_repo, tag, options, left):
    require_tools("go")
    test = f'//go:build {tag}\n\npackage price\n\nimport "testing"\n\n'
    files = GO | {"price/price_test.go": test + "func TestA(t *testing.T) {}\n"}
    ran = judged(make_repo, files, GO_EDIT, check("unit", f"go test {options} ./..."))
    assert untested(ran) == left


@pytest.mark.parametrize(("compiled", "left"), [("tests/probe.c", []), ("-c", ["rate.c"])])
def test_a_test_that_compiles_the_c_tests_runs_them(make_repo, compiled, left):
    require_tools("cc")
    command = f"cc {compiled} rate.c -o {{tmp_path}}/a"
    files = {
        "tests/probe.c": "int main(void) { return 0; }\n",
        "test_c.py": f"import os\n\ndef test_c(tmp_path):\n    assert not os.system(f'{command}')",
    }
    ran = judged(make_repo, files, {"rate.c": "int rate;\n"}, {"check_id": "a", "runner": "python"})
    assert untested(ran) == left
