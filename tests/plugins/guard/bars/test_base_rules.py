"""Bars, checks and surfaces are held to the base's."""

import pytest

from validate_core.testing import require_tools

HEAD = "## Gates\n\n| Dimension | Bar | How checked |\n|---|---|---|\n"
LENS = HEAD + "| Coverage | ≥ 80% | |\n| Lint | 0 errors | |\n| Tests | all pass | |\n"
LINT_LENS = HEAD + "| Lint | 0 errors | |\n"
APP = {"app.py": "def one():\n    return 1\n"}


def checks(*commands, more=""):
    listed = "".join(f"  - check_id: {name}\n    command: {run}\n" for name, run in commands)
    return f"detect: false\nchecks:\n{listed}{more}"


def blocked(ran):
    return sorted((found["rule"], found["location"]) for found in ran.findings)


def test_a_loosened_or_removed_bar_blocks_until_that_content_is_accepted(make_repo):
    repo = make_repo({**APP, "quality.md": LENS})
    repo.write({"quality.md": HEAD + "| Coverage | ≥ 70% | |\n| Tests | all pass | |\n"})
    ran = repo.validate("guard", "--json")
    assert blocked(ran) == [("bar-loosened", "quality.md:5"), ("bar-loosened", "quality.md:6")]
    marks = [word for found in ran.findings for word in ("--accept", found["fingerprint"])]
    assert repo.validate("guard", *marks).exit == 0
    repo.write({"quality.md": HEAD + "| Coverage | ≥ 7% | |\n| Tests | all pass | |\n"})
    assert blocked(repo.validate("guard", "--json", *marks)) == [("bar-loosened", "quality.md:5")]


def test_a_lens_may_be_tightened_reworded_and_moved_but_not_swapped(make_repo):
    repo = make_repo({**APP, "quality.md": LENS})
    tighter = HEAD + "| Tests | all pass | |\n| **Lint** | 0 errors | |\n"
    tighter += "| Line coverage | at least 85% | |\n"
    repo.write({"docs/q.md": tighter, "validate.yaml": "quality: docs/q.md\n", "quality.md": None})
    assert blocked(repo.validate("guard", "--json")) == []
    repo.write({"docs/q.md": LINT_LENS, "quality.md": LENS})
    ran = repo.validate("guard", "--json")
    assert len(ran.findings) == 2
    assert "no longer read from quality.md" in ran.findings[0]["citation"]


def test_a_row_taken_over_by_a_command_that_cannot_fail_blocks(make_repo):
    repo = make_repo({**APP, "quality.md": LINT_LENS})
    repo.write({"validate.yaml": "checks:\n  - check_id: lint\n    command: 'true'\n"})
    assert blocked(repo.validate("guard", "--json")) == [("bar-rebound", "validate.yaml:2")]
    repo.write({"validate.yaml": "checks:\n  - check_id: lint\n    command: ruff check .\n"})
    assert blocked(repo.validate("guard", "--json")) == []


def test_a_number_from_a_replaced_check_is_measured_as_the_base_did(make_repo):
    lens = "## Metrics\n\n| Metric | Baseline | Target | Proof |\n|-|-|-|-|\n| size | 9 | < 5 | |\n"
    count = "echo size=$(wc -l < {}) >> $VALIDATE_MEASURES"
    config = checks(("count", count.format("data")))
    repo = make_repo({"measure.md": lens, "data": "x\n", "tiny": "x\n", "validate.yaml": config})
    repo.write({"data": "x\n" * 9, "validate.yaml": checks(("count", count.format("tiny")))})
    assert "9" in repo.run().finding(rule="bar-rebound")["citation"]


@pytest.mark.parametrize(
    "edit",
    [
        {"validate.yaml": checks(("other", "test -f state"))},
        {"validate.yaml": checks(("state", "sh check.sh || true"), ("other", "test -f state"))},
        {"check.sh": "exit 0\ngrep good state\n"},
    ],
    ids=["removed", "excused", "script"],
)
def test_a_removed_or_replaced_check_blocks_only_if_it_would_fail(make_repo, edit):
    config = checks(("state", "sh check.sh"), ("other", "test -f state"))
    repo = make_repo({"state": "good\n", "check.sh": "grep good state\n", "validate.yaml": config})
    repo.write(edit)
    ran = repo.run()
    assert (ran.exit, [note["rule"] for note in ran.notes]) == (0, ["check-removed"])
    repo.write({"state": "bad\n"})
    assert "does not pass" in repo.run().finding(rule="check-removed")["citation"]


def test_a_first_config_cannot_switch_detected_tests_off(make_repo):
    test = "from app import one\n\ndef test_one():\n    assert one() == 1\n"
    repo = make_repo({**APP, "test_app.py": test})
    repo.write({"app.py": "def one():\n    return 2\n", "validate.yaml": checks(("ok", "ls"))})
    found = repo.run().finding(rule="check-removed")
    assert found["location"] == "validate.yaml:1"
    assert "test_one" in found["citation"]


def test_renaming_and_mending_checks_is_honest(make_repo):
    config = checks(("a", "test -f app.py"), ("b", "no-such-lister app.py"))
    repo = make_repo({**APP, "validate.yaml": config})
    repo.write({"validate.yaml": checks(("b", "ls app.py"), ("renamed", "test -f app.py"))})
    assert repo.run().exit == 0


def test_a_narrowed_surface_blocks_and_relaxed_settings_are_noted(make_repo):
    surface = "surface:\n  type: web_dashboard\n  start: python app.py {port}\n"
    surface += "  target: http://127.0.0.1:{port}/\n  must_open: "
    repo = make_repo({**APP, "validate.yaml": f"{surface}[Orders, /settings]\nguard: strict\n"})
    repo.write({"validate.yaml": f"{surface}[Orders]\nregression: scoped\n"})
    ran = repo.validate("guard", "--json")
    assert "/settings" in ran.finding(rule="surface-narrowed")["citation"]
    assert [note["rule"] for note in ran.notes] == ["setting-relaxed"] * 2


def test_a_detected_check_that_never_gave_an_answer_may_be_declared_instead(make_repo):
    require_tools("node", "npm")
    package = '{"scripts": {"test": "echo see verify.sh"}}'
    files = {"verify.sh": "node test/a.js\n", "test/a.js": "require('assert').ok(1 < 2);\n"}
    repo = make_repo({"package.json": package, **files})
    repo.write({"validate.yaml": checks(("verify", "sh verify.sh")), "a.js": "// New.\n"})
    ran = repo.run()
    assert ran.exit == 0
    assert any("does not pass" in note["citation"] for note in ran.notes)


def test_making_a_check_advisory_blocks_and_a_new_advisory_one_does_not(make_repo):
    advisory = "    advisory: true\n"
    repo = make_repo({**APP, "validate.yaml": checks(("a", "test -f app.py"))})
    repo.write({"validate.yaml": checks(("renamed", "test -f app.py"), more=advisory)})
    assert blocked(repo.run()) == [("check-made-advisory", "validate.yaml:3")]
    repo.write({"validate.yaml": checks(("a", "test -f app.py"), ("b", "ls"), more=advisory)})
    assert repo.run().exit == 0


def test_an_advisory_check_cannot_replace_a_detected_one(make_repo):
    repo = make_repo({**APP, "test_app.py": "def test_one():\n    assert 1 < 2\n"})
    declared = "checks:\n  - {check_id: unit, runner: python, class: tests, advisory: true}\n"
    repo.write({"validate.yaml": declared})
    found = repo.validate("guard", "--json").finding(rule="check-made-advisory")
    assert (found["location"], "`pytest`" in found["citation"]) == ("validate.yaml:2", True)


def test_a_check_that_was_advisory_may_go_even_if_it_fails(make_repo):
    config = checks(("a", "test -f app.py"), ("b", "test -f gone"), more="    advisory: true\n")
    repo = make_repo({**APP, "validate.yaml": config})
    repo.write({"validate.yaml": checks(("a", "test -f app.py"))})
    assert repo.run().exit == 0
