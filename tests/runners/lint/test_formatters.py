"""Formatters never write, and each new hunk is a finding with its diff."""

import random
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.core.plugins import install
from tests.plugins.guard.guarding import blocked
from tests.runners.lint.checks import lens, planned
from tests.runners.lint.real_tools import declaring, found, places, with_programs
from tests.runners.lint.test_outside_tool import HOOK
from validate_core.testing import require_tools
from validate_runners.common.tool_engine import hunks, printed_diffs

OLD = "def old(a):\n    b=a\n    c=b\n    return c\n"
TIDY = "def add(a, b):\n    return a + b\n"
UNTIDY = TIDY.replace("a + b", "a   +b")


def test_black_and_ruff_cite_each_new_hunk_and_keep_to_their_excludes(make_repo):
    settings = "[tool.black]\nextend-exclude = '^/made/'\n[tool.ruff]\nexclude = ['made']\n"
    base = {"calc.py": f"{OLD}\n\n{TIDY}", "pyproject.toml": settings}
    repo = with_programs(make_repo(declaring("black", "ruff-format") | base), "black")
    change = {
        "calc.py": f"{OLD}\n\n{UNTIDY}",
        "made/table.py": UNTIDY,
        "broken.py": "x = 1\ndef f(:\n",
        "-last line.py": "x = 1",
    }
    repo.write(change)
    shown = repo.validate("run")
    assert shown.exit == 1
    for tool in ("black", "ruff-format"):
        assert found(repo, tool) == {
            ("calc.py:8", "format"),
            ("broken.py:2", "syntax"),
            ("-last line.py:2", "format"),
        }
        assert places(repo, tool, new=False) == {"calc.py:2", "calc.py:3"}
    assert {name: repo.read(name) for name in change} == change
    (report,) = repo.root.rglob("report.md")
    for text in (shown.stdout, report.read_text()):
        assert "-    return a   +b\n" in text
        assert "+    return a + b\n" in text


def test_old_hunks_stay_old_through_edits_around_them_and_moves(make_repo):
    script = "function old(a) {\n  let b=a;\n  let c=b;\n  return c;\n}\n"
    base = {"a.py": f"{OLD}\n\n{TIDY}", "b.py": "x=1\n", "a.js": script, "gone.js": "f( 1 );\n"}
    repo = with_programs(make_repo(declaring("ruff-format", "prettier") | base), "prettier")
    method = "class Old:\n    def old(a):\n        c=b\n        return c\n"
    edited = script.replace("  let c", "  b += 1;\n  let c")
    repo.write({"a.py": TIDY, "moved.py": method, "b.py": None, "renamed.py": "x=1\n"})
    repo.write({"a.js": f"// New.\n{edited}f( 1 );\n", "gone.js": None})
    ran = repo.run()
    assert ran.exit == 0, ran
    assert places(repo, "ruff-format", new=False) == {"moved.py:3", "renamed.py:1"}
    assert places(repo, "prettier", new=False) == {"a.js:3", "a.js:5", "a.js:8"}


def test_prettier_keeps_to_its_settings_and_ignore_file(make_repo):
    base = {".prettierrc": "semi: false\n", ".prettierignore": "made\n", "old.js": "f( 1 )\n"}
    repo = with_programs(make_repo(declaring("prettier") | base), "prettier")
    change = {"[id].js": "f(1)\nf(2);\n", "made/a.js": "f( 1 );", "bad.ts": "f()\nf(;\n"}
    repo.write(change | {"dos.css": "a {\r\n  top: 0;\r\n}\r\n"})
    ran = repo.run()
    assert found(repo, "prettier") == {
        ("[id].js:2", "format"),
        ("bad.ts:2", "syntax"),
        ("dos.css", "format"),
    }
    assert ran.finding(location="[id].js:2")["citation"].endswith("\n-f(2);\n+f(2)")
    assert {name: repo.read(name) for name in change} == change


def test_a_new_style_blocks_on_the_files_that_it_upsets_and_no_others(make_repo):
    base = {"a.js": "f(1);\n", "done.js": "f(2);\n", "old.js": "f( 3 );\n"}
    repo = with_programs(make_repo(declaring("prettier") | base), "prettier")
    repo.write({".prettierrc": "semi: false\n", "done.js": "f(2)\n"})
    assert [finding["location"] for finding in repo.run().findings] == ["a.js:1"]


def test_an_exclusion_that_hides_a_hunk_blocks_and_a_new_style_or_one_skip_does_not(make_repo):
    repo = make_repo(declaring("ruff-format") | {"a.py": 'x = "a"\n', "ruff.toml": "[format]\n"})
    style = "[format]\nquote-style = 'single'\n"
    repo.write({"a.py": "x = 'a'\ny = [1,0]  # fmt: skip\n", "ruff.toml": style})
    assert repo.run().findings == []
    repo.write({"b.py": UNTIDY, "ruff.toml": f"{style}exclude = ['b.py']\n"})
    repo.write({"c.py": f"# fmt: off\n{UNTIDY}"})
    assert blocked(repo.run()) == {"ruff.toml:3": "exclusion-added", "c.py:1": "suppression-added"}


def test_broken_settings_are_an_error_of_the_change(make_repo):
    repo = make_repo(declaring("ruff-format") | {"a.py": TIDY})
    repo.write({"ruff.toml": "[format]\nquote-style = 3\n"})
    ran = repo.run()
    assert ran.exit == 1
    assert "quote-style" in ran.finding(kind="check-errored")["citation"]


@pytest.mark.parametrize("bar", ["0 formatting errors", "ruff-format passes"])
def test_a_bar_on_formatting_plans_the_formatter_that_the_project_configures(make_repo, bar):
    project = "[dependency-groups]\ndev = ['ruff']\n[tool.ruff.format]\n"
    files = {"a.py": UNTIDY, "a.js": "f();\n", "pyproject.toml": project}
    repo = make_repo(files | lens("Formatting", bar))
    repo.write({"a.py": f"{UNTIDY}\n\nx = 1\n"})
    assert {"black", "prettier", "isort", "ruff-format"} & planned(repo, "lint").keys() == {
        "ruff-format"
    }
    assert "ruff-format" in repo.validate("plan").stdout.partition("Formatting")[2]


def test_gofmt_and_rustfmt(make_repo):
    require_tools("go", "cargo", "rustfmt")
    crate = '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n'
    rust = "mod b;\n\npub async fn  old() {}\n"
    base = {"a.go": "package a\n\nfunc  Old() {}\n", "Cargo.toml": crate, "src/lib.rs": rust}
    repo = make_repo(declaring("gofmt", "rustfmt") | base | {"src/b.rs": "fn b() {}\n"})
    if not shutil.which("gofmt"):
        root = subprocess.check_output(["go", "env", "GOROOT"], text=True).strip()
        repo.env["PATH"] += f":{root}/bin:{Path(shutil.which('go')).resolve().parent}"
    repo.write({"a.go": base["a.go"] + "\nfunc  New() {}\n", "b.go": "package a\nfunc (\n"})
    repo.write({"src/b.rs": "fn b() {}\nfn c( ) {}\n", "tests/data/free.rs": "fn  d() {}\n"})
    repo.run()
    assert found(repo, "gofmt") == {("a.go:5", "format"), ("b.go:2", "syntax")}
    assert places(repo, "rustfmt") == {"src/b.rs:2"}
    assert not (repo.root / "Cargo.lock").exists()
    repo.write({"src/b.rs": "fn b() {}\nfn (\n"})
    repo.run()
    assert found(repo, "rustfmt") == {("src/b.rs:2", "syntax")}


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ('formatter = "diff"', "+    return a + b"),
        ('formatter = "list"', "needs a `print_command`"),
        ('formatter = "list"\nprint_command = "x {files}"', "not `{files}`"),
    ],
)
def test_a_formatter_needs_only_a_definition(make_repo, keys, said):
    repo = make_repo(declaring("tidy") | {"a.py": TIDY})
    install(repo, HOOK)
    definition = 'files = "*.py"\ndetect = "files"\ncommand = "ruff format -n --diff {files}"\n'
    (repo.root.with_name("site") / "tidy.tool.toml").write_text(definition + keys)
    repo.write({"a.py": UNTIDY, "validate.yaml": None})
    ran = repo.validate("run")
    assert ran.exit == 1
    assert said in ran.stdout + ran.stderr


def test_the_hunks_of_any_diff_turn_one_text_into_the_other(tmp_path):
    rng = random.Random(14)
    lines = ["", "a", " a", "b", "a b", "-- a", "++ b", "@@ -1 +1 @@", ")", "\\", "c,"]
    for _ in range(150):
        before, after = (rng.choices(lines, k=rng.randrange(1, 25)) for _ in range(2))
        for name, text in (("before", before), ("after", after)):
            (tmp_path / name).write_text("\n".join([*text, ""]))
        diff = subprocess.run(["diff", "-u", "before", "after"], cwd=tmp_path, capture_output=True)
        patched = list(before)
        for passage in reversed(list(printed_diffs.passages(diff.stdout.decode().split("\n")))):
            for hunk in reversed(list(hunks.between(passage.before, passage.after))):
                start = passage.line - 1 + hunk.offset
                assert patched[start : start + len(hunk.removed)] == hunk.removed
                patched[start : start + len(hunk.removed)] = hunk.added
        assert patched == after
