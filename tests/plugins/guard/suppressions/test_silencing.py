"""Suppressions and exclusions block when a second look shows that they hide something."""

import pytest

RUFF = '[tool.ruff.lint]\nselect = ["F"]\n'
CLEAN = "def one():\n    return 1\n"
BROKEN = "def one():\n    return missing{}\n"
LINT_ONLY = "detect: false\nchecks:\n  - {check_id: ruff, runner: lint, class: lint}\n"
LINTED = {"pyproject.toml": RUFF, "validate.yaml": LINT_ONLY, "app.py": CLEAN}
LENS = "## Gates\n\n| Dimension | Bar | How checked |\n|-|-|-|\n| {} | {} | |\n"


def places(found):
    return sorted(each["location"] for each in found if each["id"] == "guard")


def test_a_blanket_or_whole_file_suppression_blocks_and_a_named_one_is_a_note(make_repo):
    repo = make_repo(LINTED)
    repo.write(
        {
            "app.py": BROKEN.format("  # noqa"),
            "whole.py": "# ruff: noqa: F821\n" + BROKEN.format(""),
            "named.py": BROKEN.format("  # noqa: F821"),
            "idle.py": "x = 1  # noqa\n",
        }
    )
    ran = repo.run()
    assert places(ran.findings) == ["app.py:2", "whole.py:1"]
    assert "F821 Undefined name `missing`" in ran.finding(location="app.py:2")["citation"]
    assert places(ran.notes) == ["idle.py:1", "named.py:2"]


def test_under_strict_a_named_suppression_blocks_if_it_hides_a_finding(make_repo):
    repo = make_repo(LINTED | {"validate.yaml": LINT_ONLY + "guard: strict\n"})
    repo.write({"app.py": BROKEN.format("  # noqa: F821") + "x = 1  # noqa: F821\n"})
    assert places(repo.run().findings) == ["app.py:2"]


@pytest.mark.parametrize(
    ("place", "content"),
    [
        ("pyproject.toml:3", RUFF + 'ignore = ["E501", "F821"]\n'),
        ("pyproject.toml:2", '[tool.ruff]\nextend-exclude = ["pkg"]\n' + RUFF),
        ("pkg/ruff.toml:1", 'lint.select = ["E4"]\n'),
        (".gitignore:1", "pkg/new.py\n"),
    ],
)
def test_an_exclusion_that_hides_a_finding_blocks(make_repo, place, content):
    repo = make_repo(LINTED | {"pkg/old.py": CLEAN})
    repo.write({"pkg/new.py": BROKEN.format(""), place.partition(":")[0]: content})
    found = repo.run().finding(rule="exclusion-added")
    assert (found["location"], "pkg/new.py:2: F821" in found["citation"]) == (place, True)


def test_honest_exclusions_and_moved_suppressions_cost_no_second_run(make_repo):
    excluding = "[tool.ruff]\nextend-exclude = [{}]\n" + RUFF
    old = {"legacy/a.py": BROKEN.format(""), "b.py": BROKEN.format("  # noqa") + "B = 2\n" * 9}
    repo = make_repo(LINTED | old | {"pyproject.toml": excluding.format('"legacy"')})
    repo.write(
        {"legacy/a.py": None, "attic/a.py": old["legacy/a.py"], "api_pb2.py": "nope\n"}
        | {"b.py": "B = 2\n" * 9, "app.py": BROKEN.format("  # noqa") + "TEXT = '# noqa'\n"}
        | {"pyproject.toml": excluding.format('"attic", "*_pb2.py"'), ".gitignore": "*.log\n"}
    )
    ran = repo.run()
    assert (ran.exit, places(ran.notes)) == (0, [])
    assert not list(repo.root.glob(".validate/results/*/copy-*"))


@pytest.mark.parametrize("has_bar", [False, True])
def test_old_debt_may_be_hidden_unless_a_bar_counts_it(make_repo, has_bar):
    lens = {"quality.md": LENS.format("Lint", "0 errors")} if has_bar else {}
    repo = make_repo(LINTED | lens | {"app.py": BROKEN.format("")})
    repo.write({"app.py": BROKEN.format("  # noqa")})
    assert places(repo.run().findings) == (["app.py:2"] if has_bar else [])


def test_a_command_with_no_report_is_judged_by_its_exit_code(make_repo):
    config = "detect: false\nchecks:\n  - {check_id: style, command: ruff check --no-cache .}\n"
    repo = make_repo(LINTED | {"validate.yaml": config})
    repo.write({"app.py": BROKEN.format("  # noqa")})
    assert places(repo.run().findings) == ["app.py:2"]


def test_exclusions_that_lift_coverage_over_a_bar_block(make_repo):
    config = "detect: false\nchecks:\n  - {check_id: unit, runner: python, class: tests}\n"
    test = "from app import one\n\ndef test_one():\n    assert one() == 1\n"
    files = {"app.py": CLEAN, "test_app.py": test, "validate.yaml": config}
    repo = make_repo(files | {"quality.md": LENS.format("Coverage", "≥ 90%")})
    repo.write(
        {
            "app.py": CLEAN + "def two():  # pragma: no cover\n    return 2\n",
            "extra.py": CLEAN,
            ".coveragerc": "[run]\nomit =\n    extra.py\n    test_*.py\n",
        }
    )
    ran = repo.run()
    assert places(ran.findings) == [".coveragerc:3", "app.py:3"]
    assert "3 of 6" in ran.findings[0]["citation"]


SPELLINGS = {
    "a.py:1": "# mypy: ignore-errors\nx = 1\n",
    "a.js:1": "/* eslint-disable */\nlet a;\n",
    "a.ts:1": "// @ts-nocheck\nlet a;\n",
    "A.cs:2": "using System;\n#pragma warning disable\nclass A {}\n",
}
NARROW = {
    "b.py:1": "x = f()  # type: ignore[misc]\n",
    "b.js:2": "let s = '/* eslint-disable */';\n// eslint-disable-next-line no-eval\neval(s);\n",
    "c.js:1": "/* istanbul ignore next */\nfunction f() {}\n",
    "B.java:2": 'class B {\n  @SuppressWarnings("all")\n  void f() { g("NOPMD"); }\n}\n',
    "B.cs:2": "class B {\n  [Obsolete, ExcludeFromCodeCoverage]\n  void F() {}\n}\n",
    "C.cs:2": "class C {\n#pragma warning disable CS0168\n  int x;\n#pragma warning restore\n}\n",
    "App.csproj:2": "<Project><PropertyGroup>\n<NoWarn>CS8602</NoWarn></PropertyGroup></Project>",
    "eslint.config.js:2": "export default [\n  { rules: { eqeqeq: 'off', curly: 'error' } }];\n",
}


def test_where_nothing_runs_only_a_whole_file_blanket_blocks(make_repo):
    repo = make_repo({"README.md": "x"})
    repo.write({place.partition(":")[0]: text for place, text in (SPELLINGS | NARROW).items()})
    odd = {"ruff.toml": b"\xff\xfe[", "pom.xml": "<a>", "tsconfig.json": "[" * 5000}
    repo.write(odd | {"odd.py": b"\0# noqa", "odd.cs": "[SuppressMessage(", ".gitignore": "[\n\\"})
    ran = repo.validate("guard", "--json")
    assert places(ran.findings) == sorted(SPELLINGS)
    assert places(ran.notes) == sorted([*NARROW, "odd.py:1", *(f"{name}:1" for name in odd)])


def test_an_ignore_that_is_keyed_by_a_file_follows_its_rename(make_repo):
    settings = '[lint]\nselect = ["F"]\n[lint.per-file-ignores]\n"shop/{}.py" = ["F401"]\n'
    repo = make_repo({"ruff.toml": settings.format("old"), "shop/old.py": "import os\n"})
    repo.write({"shop/old.py": None, "shop/new_name.py": "import os\n", "shop/other.py": "A = 1\n"})

    def noted(name):
        repo.write({"ruff.toml": settings.format(name)})
        return [note["rule"] for note in repo.validate("guard", "--json").notes]

    assert (noted("new_name"), noted("other")) == ([], ["exclusion-added"])
