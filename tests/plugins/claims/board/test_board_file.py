"""However a board is typed or saved, it is read right, or refused with its line."""

import re

import pytest

from tests.plugins.claims.board.boards import FILE, ask, board, done, task
from tests.plugins.saving import SAVINGS

TEXT = board(
    task("M1-T01", "validating", "true", "test -d ."),
    done("M1-T02", "true", "false"),
    task("M1-T03", after="M1-T01, M1-T02"),
    task("M1-T04", after="M1-T01"),
    task("M1-T05", after="M1-T01", writes="`src/M1-T04.py`"),
)

TYPINGS = {
    "colon-outside": [(r":\*\*", "**:")],
    "plain-labels": [(r"\*\*", "")],
    "no-blank-lines": [("\n\n", "\n")],
    "rules-between": [("\n\n## Task", "\n---\n\n## Task")],
    "bullets": [(r"(?m)^- ", "  * "), (r"(?m)^\*\*", "- **"), (r"\n\n-", "\n-")],
    "one-line": [(r"\n\n\*\*(Layer|Status|Depends)", r" | **\1")],
    "headings": [(r"\*\*(Expected|Validation|Safety|Done)(.*):\*\*", r"### \1\2")],
    "other-language": [
        (r":\*\* ", "：** "),
        ("State", "State（看板）"),
        ("Status", "Status (状态)"),
    ],
    "titled": [
        (r"## TaskNode: (.*)", r"### ✅ TaskNode \1 — The work"),
        ("Board State", "BOARD STATE"),
    ],
    "no-break-spaces": [(r"(?m)^(##|-) ", "\\1\u00a0"), ("Depends On", "Depends\u00a0On")],
    "marked-up": [("ready", "🟢 **READY**"), (r"(?<!: )(?<!/)(M1-T0\d)(?=,|\n)", r"`\1`")],
    "listed": [(r"(On:\*\*|,) (M1-T0\d|none)", r"\1\n- \2"), (",\n", "\n")],
    "fenced": [(r"- `true`\n- `(.*)`", r"```sh\n$ true\n$ \1\nits output\n```")],
    "remarks": [("- `true`", "- `true` prints `nothing`\n  - Expected: `exit 0`\n  - at once")],
    "labelled-commands": [(r"- (`test -d .`|`false`)", r"\n**Lint:** \1")],
    "labelled-lists": [(r"- (`test -d .`|`false`)", r"**Backend tests:**\n- \1")],
    "labelled-bullets": [
        (r"(?m)^\*\*", "- **"),
        (r"- (`true`|`false`|`test.*)", r"- **Lint:** \1"),
    ],
    "commands-by-heading": [(r"- (`test -d .`|`false`)", r"\n### Unit\n\n- \1")],
    "one-bullet": [(r"- `true`\n- ", "- Unit: `true` (as `make ci` does); lint: ")],
    "sentence": [(r"- `true`\n- ", "- `true` to begin with and then ")],
    "rollback": [(r"\*\*Safety", "**Rollback:** `git revert HEAD`\n\n**Safety")],
    "test-plan": [(r"\*\*Safety", "**Tests:** `tests/a.py`\n- `db` is faked\n- edges\n\n**Safety")],
    "named-layers": [(r"Layer:\*\* 1", "Layer:** Foundation")],
    "no-state": [(r"(?s)## Board State.*?(?=## Global)", "")],
    "unknown-fields": [(r"\*\*Safety", "**Worktree:** `trees/a`\n\n**Safety")],
}


def retyped(edits):
    text = TEXT
    for pattern, replacement in edits:
        text, count = re.subn(pattern, replacement, text)
        assert count, pattern
    return text


@pytest.mark.parametrize("typing", TYPINGS)
def test_every_ordinary_way_to_type_it_is_read_and_written(make_repo, typing):
    text = retyped(TYPINGS[typing])
    repo = make_repo({FILE: text})

    ran = ask(repo, "verify", "--write")

    assert (ran.exit, ran.json["checks"]["total"], ran.json["checks"]["failed"]) == (1, 3, 1), ran
    theirs, evidence_lines = re.subn(r".*\(validate board verify\)\n", "", repo.read(FILE))
    assert evidence_lines == 2
    assert theirs == text.replace("done", "repair_needed").replace("validating", "done")
    wave = ask(repo, "next").json
    assert wave["wave"] == ["M1-T04"]
    assert "M1-T02 is repair_needed" in wave["held"][0]["reason"]


@pytest.mark.parametrize("saving", SAVINGS)
def test_write_keeps_the_encoding_and_the_line_ends(make_repo, saving):
    save = SAVINGS[saving]
    text = board(task("M1-T01", "validating", title="总价 done  "))
    repo = make_repo({"plans/board.md": save(text)})
    assert ask(repo, "verify", "--write", file="plans/board.md").exit == 0
    expected = text.replace("validating", "done") + "- `true` passed (validate board verify)\n"
    assert (repo.root / "plans/board.md").read_bytes() == save(expected)


@pytest.mark.parametrize(
    ("old", "new", "cited", "cause"),
    [
        (TEXT, "# Nothing yet\n", "# Nothing yet", "no task"),
        ("validating", "finished", "finished", "no status"),
        ("validating", "done-locally", "done-locally", "no status"),
        ("validating", "ready for review", "ready for review", "no status"),
        ("validating", "planned | ready | done", "planned |", "no status"),
        ("**Status:** validating", "", "TaskNode: M1-T01", "has no `**Status:**`"),
        ("Depends On", "Depend On", "Depend On", "did you mean `Depends On`"),
        ("**Layer:** 1", "**Layer:** top", "top", "no layer"),
        ("TaskNode: M1-T02", "TaskNode: M1-T01", "TaskNode: M1-T01", "already a task"),
        ("TaskNode: M1-T02", "Task M1-T02", "Task M1-T02", "looks like a task"),
        ("## TaskNode: M1-T02", "", "The work of M1-T02", "twice"),
        ("- `false`", "- false", "- false", "backticks"),
        ("- `false`", "\n**Extra:** `make all`", "**Extra", "would not run"),
        ("Global Validation", "Global Verification", "Global Verif", "## Global Validation"),
        ("The cart", "M1-T01", "**Parent:** M1-T01", "circular"),
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_be_understood_is_exit_2_with_its_line(make_repo, old, new, cited, cause):
    text = TEXT.replace(old, new, 1)
    repo = make_repo({FILE: text})
    ran = ask(repo, "verify", "--write")
    assert (ran.exit, repo.read(FILE)) == (2, text), ran
    line, said = re.search(rf"{FILE}:(\d+): (.*)", ran.json["errors"][0]).groups()
    assert cited in text.split("\n")[int(line) - 1]
    assert cause in said
