"""From rulings to findings: one for each place, and a file's notes of one kind together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import Finding, GuardContext
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.replay import not_replayed
from validate_plugins.guard.replay.causes import first_edit
from validate_plugins.guard.replay.policy import Decision
from validate_plugins.guard.replay.replay import decide_tests
from validate_plugins.guard.suite.diff import SNAPSHOT, SuiteDiff

_MOST_NAMED = 10
_ADVICE = {
    "test-deleted": "Bring the test back and mend the code.",
    "test-skipped": "Let the test run and mend the code.",
    "test-deselected": "Let the test run and mend the code.",
    "not-replayed": "Undo the edit, or let the base's tests run in a copy. A person can accept it.",
    "retries-added": "Take the retry out and mend what makes the test fail at first.",
    "subject-patched": "Take the stand-in out and mend the code.",
}


def findings(context: GuardContext) -> list[Finding]:
    groups: dict[object, list[Decision]] = {}
    for ruling in decide_tests(context):
        suspect = ruling.suspect
        # What could not be replayed has one cause, however many tests it concerns.
        has_own_place = ruling.blocks and suspect.rule != not_replayed.RULE
        where = suspect.place if has_own_place else suspect.place.path
        groups.setdefault((suspect.rule, ruling.blocks, where), []).append(ruling)
    told = {group[0].suspect.place.path for group in groups.values()}
    return [*(_finding(group, context) for group in groups.values()), *_snapshots(context, told)]


def _finding(group: Sequence[Decision], context: GuardContext) -> Finding:
    first, suspect = group[0], group[0].suspect
    lines = [f"`{first.subject.title}` {suspect.description}", first.proof]
    for other in group[1:_MOST_NAMED]:
        said = (
            ""
            if other.suspect.description == suspect.description
            else f" {other.suspect.description}"
        )
        lines.append(f"also `{other.subject.title}`{said}")
    if len(group) > _MOST_NAMED:
        lines.append(f"and {len(group) - _MOST_NAMED} more")
    finding = suspect_pattern(
        suspect.rule,
        suspect.place,
        "\n".join(filter(None, lines)),
        [_content(each, context) for each in group],
        blocks=first.blocks,
        advice=_ADVICE.get(suspect.rule, "Restore what the test expected and mend the code."),
    )
    result = first.seen.result if first.seen else first.run
    if result is None:
        return finding
    return replace(finding, raw_log_path=result.raw_log_path, related_checks=(result.check_id,))


def _content(ruling: Decision, context: GuardContext) -> object:
    """The test on both sides and, where the suspect stands in another file, that file."""
    subject, path = ruling.subject, ruling.suspect.place.path
    tests = (subject.pair.before, subject.pair.after) if subject.pair else ()
    file = None if tests and path == subject.place.path else context.change.tree.entries.get(path)
    return subject.title, [test and test.tokens for test in tests], ruling.suspect.description, file


def _snapshots(context: GuardContext, told: set[str]) -> Iterator[Finding]:
    change = context.change
    for file in context.shared(SuiteDiff).files:
        if SNAPSHOT.search(file.path) and file.status == "modified" and file.path not in told:
            place, edit = first_edit(file, change)
            if edit:
                said, content = f"a snapshot was rewritten{edit}", change.tree.entries[file.path]
                yield suspect_pattern("snapshot-changed", place, said, content, blocks=False)
