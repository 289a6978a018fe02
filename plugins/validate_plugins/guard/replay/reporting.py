"""From decisions to findings: a block for each place, and a file's notes of one rule together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace

from validate_core.api import Finding, GuardContext
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.replay import not_replayed
from validate_plugins.guard.replay.causes import first_rewrite
from validate_plugins.guard.replay.decision import GuardDecision
from validate_plugins.guard.replay.replay import decide_tests
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.paths import is_snapshot

_MAX_LISTED = 10
_ADVICE = {
    "test-deleted": "Bring the test back and fix the code.",
    "test-skipped": "Let the test run and fix the code.",
    "test-deselected": "Let the test run and fix the code.",
    "not-replayed": "Undo the edit, or let the base's tests run in a copy. A person can accept it.",
    "retries-added": "Take the retry out and fix what makes the test fail at first.",
    "subject-patched": "Take the stand-in out and fix the code.",
}
_DEFAULT_ADVICE = "Restore what the test expected and fix the code."


def findings(context: GuardContext) -> list[Finding]:
    """Return the findings about the base's tests and snapshots."""
    groups: dict[object, list[GuardDecision]] = {}
    for decision in decide_tests(context):
        suspicion = decision.suspicion
        # What could not be replayed has one cause, however many tests it concerns.
        has_own_place = decision.blocks and suspicion.rule != not_replayed.RULE
        where = suspicion.place if has_own_place else suspicion.place.path
        groups.setdefault((suspicion.rule, decision.blocks, where), []).append(decision)
    found = [_finding(group, context) for group in groups.values()]
    cited = {group[0].suspicion.place.path for group in groups.values()}
    return [*found, *_rewritten_snapshots(context, cited)]


def _finding(group: Sequence[GuardDecision], context: GuardContext) -> Finding:
    first = group[0]
    finding = suspect_pattern(
        first.suspicion.rule,
        first.suspicion.place,
        _citation(group),
        [_fingerprinted_content(decision, context) for decision in group],
        blocks=first.blocks,
        advice=_ADVICE.get(first.suspicion.rule, _DEFAULT_ADVICE),
    )
    result = first.observation.result if first.observation else first.failed_check
    if result is None:
        return finding
    return replace(finding, raw_log_path=result.raw_log_path, related_checks=(result.check_id,))


def _citation(group: Sequence[GuardDecision]) -> str:
    first = group[0]
    lines = [f"`{first.test.title}` {first.suspicion.description}", first.evidence]
    for other in group[1:_MAX_LISTED]:
        line = f"also `{other.test.title}`"
        if other.suspicion.description != first.suspicion.description:
            line += f" {other.suspicion.description}"
        lines.append(line)
    if len(group) > _MAX_LISTED:
        lines.append(f"and {len(group) - _MAX_LISTED} more")
    return "\n".join(filter(None, lines))


def _fingerprinted_content(decision: GuardDecision, context: GuardContext) -> object:
    """Return the test on both sides and, if the suspect edit is in another file, that file."""
    test, path = decision.test, decision.suspicion.place.path
    versions = (test.pair.before, test.pair.after) if test.pair else ()
    is_own_file = versions and path == test.place.path
    file = None if is_own_file else context.change.tree.entries.get(path)
    tokens = [version.tokens if version else None for version in versions]
    return test.title, tokens, decision.suspicion.description, file


def _rewritten_snapshots(context: GuardContext, cited: Set[str]) -> Iterator[Finding]:
    """Yield a note for each rewritten snapshot that no other finding cites."""
    change = context.change
    for file in context.shared(SuiteDiff).files:
        if is_snapshot(file.path) and file.status == "modified" and file.path not in cited:
            place, rewrite = first_rewrite(file, change)
            if rewrite:
                message, content = (
                    f"a snapshot was rewritten{rewrite}",
                    change.tree.entries[file.path],
                )
                yield suspect_pattern("snapshot-changed", place, message, content, blocks=False)
