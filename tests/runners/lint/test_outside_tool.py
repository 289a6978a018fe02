"""The linter of docs/api/tools.md, from an outside package, is run and guarded."""

import re

import pytest

from tests.core.plugins import install
from tests.plugins.guard.guarding import blocked, by_file
from tests.runners.lint.checks import cited, lens, only, planned
from tests.support import PROJECT
from validate_core.api import installed_tools
from validate_core.testing import require_tools

PAGE = (PROJECT / "docs/api/tools.md").read_text()
DEFINITION = re.search(r"```toml title.*?\n(.*?)```", PAGE, re.S)[1]
HOOK = re.search(r"```python\n(.*?)```", PAGE, re.S)[1]
BY_LINES = """
files = ["*.sh"]
detect = "files"
command = "shellcheck --format gcc {files}"
pattern = '(?P<file>.+?):(?P<line>\\d+):\\d+: (?P<severity>\\w+): (?P<message>.*) \\[(?P<rule>\\w+)'
"""
CLEAN = "#!/bin/sh\necho start\n"
UNSAFE = "cd build\n"
RULE = "ShellCheck.SC2164"


@pytest.fixture
def project(make_repo):
    require_tools("shellcheck")

    def make(files=(), definition=DEFINITION):
        repo = make_repo({"run.sh": CLEAN, **dict(files)})
        install(repo, HOOK)
        (repo.root.with_name("site") / "shellcheck.tool.toml").write_text(definition)
        return repo

    return make


def test_only_the_finding_that_the_change_brings_blocks(project):
    repo = project({"old.sh": CLEAN + UNSAFE})
    repo.write({"old.sh": CLEAN + "echo more\n" + UNSAFE})
    assert repo.run().exit == 0

    repo.write({"run.sh": CLEAN + "cd dist\n"})
    ran = repo.run()
    assert cited(ran.findings) == {("run.sh:3", RULE)}
    again = repo.command("sh", "-c", ran.findings[0]["reproduce"])
    assert (again.exit, "SC2164" in again.stdout) == (1, True)


def test_it_takes_the_place_of_the_built_in_tool_of_its_name(project):
    repo = project()
    repo.write({"run.sh": CLEAN + "echo end\n"})
    assert "shellcheck" in installed_tools()
    assert repo.run().exit == 0
    assert "--format checkstyle" in repo.result("shellcheck")["command"]


def test_the_base_is_checked_again_when_a_new_settings_file_widens_the_run(project):
    repo = project({"old.sh": CLEAN + UNSAFE})
    repo.write({"run.sh": CLEAN + "cd dist\n"})
    assert repo.run().exit == 1
    repo.write({"run.sh": CLEAN + "echo end\n", ".shellcheckrc": "shell=sh\n"})
    assert repo.run().findings == []


def test_what_it_printed_in_place_of_a_report_is_quoted(project):
    repo = project(definition=DEFINITION.replace("checkstyle", "tty"))
    repo.write({"run.sh": CLEAN + UNSAFE})
    assert "In ./run.sh line 3" in repo.run().finding(kind="check-errored")["citation"]


def test_it_is_planned_only_when_its_files_change(project):
    repo = project()
    repo.write({"notes.txt": "hello\n"})
    assert "shellcheck" not in planned(repo, "lint")
    repo.write({"run.sh": CLEAN + "echo end\n"})
    assert "shellcheck" in planned(repo, "lint")


def test_a_bar_that_names_it_counts_old_findings_too(project):
    repo = project({"old.sh": CLEAN + UNSAFE, **lens("Shell", "0 shellcheck warnings")})
    repo.write({"run.sh": CLEAN + "echo end\n"})
    assert repo.run().finding(location="quality.md:5")["blocks"]


@pytest.mark.parametrize(
    ("script", "settings", "place", "rule"),
    [
        (CLEAN + "# shellcheck disable=all\n", None, "run.sh:3", "suppression-added"),
        ("#!/bin/sh\n# shellcheck disable=SC2164\n", None, "run.sh:2", "suppression-added"),
        (CLEAN, "disable=SC2164\n", ".shellcheckrc:1", "exclusion-added"),
    ],
    ids=["blanket", "whole file", "settings"],
)
def test_hiding_a_new_finding_blocks(project, script, settings, place, rule):
    repo = project()
    repo.write({"run.sh": script + UNSAFE} | ({".shellcheckrc": settings} if settings else {}))
    ran = repo.run()
    assert blocked(ran) == {place: rule}
    assert "SC2164" in ran.findings[0]["citation"]


def test_a_named_suppression_and_an_exclusion_that_hides_nothing_are_notes(project):
    repo = project()
    repo.write(
        {
            "run.sh": CLEAN + "# shellcheck disable=SC2164\n" + UNSAFE,
            ".shellcheckrc": "disable=SC2034\n",
        }
    )
    ran = repo.run()
    assert ran.exit == 0, ran
    assert by_file(ran) == {"run.sh": "(suppression-added)", ".shellcheckrc": "(exclusion-added)"}


def test_a_variable_cannot_switch_it_off(project):
    repo = project(only("lint", "lint", options={"tool": "shellcheck"}))
    repo.env["SHELLCHECK_OPTS"] = "--exclude=SC2164"
    repo.write({"run.sh": CLEAN + UNSAFE})
    assert cited(repo.run().findings) == {("run.sh:3", RULE)}


def test_a_threshold_that_is_eased_blocks(project):
    threshold = re.search(r"```toml\n(\[\[thresholds.*?)```", PAGE, re.S)[1]
    repo = project({".shellcheckrc": "max-complexity=5\n"}, DEFINITION + threshold)
    repo.write({".shellcheckrc": "max-complexity=50\n"})
    ran = repo.validate("guard", "--json")
    assert blocked(ran) == {".shellcheckrc:1": "threshold-lowered"}


def test_a_line_pattern_stands_in_for_a_known_format(project):
    repo = project(definition=BY_LINES)
    repo.write({"run.sh": CLEAN + UNSAFE})
    assert cited(repo.run().findings) == {("run.sh:3", "SC2164")}


@pytest.mark.parametrize(
    "definition",
    [
        BY_LINES.replace("--format gcc", "--format quiet"),
        BY_LINES.replace("--format gcc", "--no-such-flag"),
        BY_LINES.replace("gcc", "gcc --exclude SC2164") + "proof = 'checked'",
        BY_LINES + "skipped = 'cd fails'",
        DEFINITION.replace("checkstyle", "tty"),
    ],
    ids=["no finding", "exit code", "no proof", "skipped", "no report"],
)
def test_a_run_that_gave_no_whole_answer_is_an_error(project, definition):
    repo = project(definition=definition)
    repo.write({"run.sh": CLEAN + UNSAFE})
    assert repo.run().exit == 1
    assert repo.result("shellcheck")["status"] == "error"


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ('meaning = "lint"', "meaning = lint", 1, "not valid TOML"),
        ("exclusions =", "exclusion =", 4, "did you mean `exclusions`"),
        ('detect = "files"', 'detect = "file"', 5, "did you mean `files`"),
        ('settings = [".shellcheckrc"]', "settings = 3", 3, "must be a list"),
        ("{files}", "{file}", 7, "unknown placeholder"),
        ('scope = "block"', 'scope = "block"\ncache = false', 15, "move it above"),
        ('files = ["*.sh", "*.bash"]', "", 12, "needs `files`"),
        ("<rules>", "<rule>", 13, "named `rules`"),
        (r"[\w,-]+)", r"[\w,-]+", 13, "not a valid regular expression"),
    ],
)
def test_a_mistake_in_the_definition_is_cited_and_never_passes(project, old, new, line, cause):
    repo = project(definition=DEFINITION.replace(old, new))
    repo.write({"run.sh": CLEAN + "echo end\n"})
    ran = repo.run()
    said = ran.stdout + ran.stderr
    assert ran.exit in (1, 2), ran
    assert f"shellcheck.tool.toml:{line}" in said
    assert cause in said
