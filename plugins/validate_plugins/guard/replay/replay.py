"""The fate of each of the base's tests: read from the diff, then tried where that is possible."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from validate_core.api import GuardContext
from validate_plugins.guard.replay import policy, trigger
from validate_plugins.guard.replay.adapted_tests import adapted
from validate_plugins.guard.replay.base_run import against_base
from validate_plugins.guard.replay.base_tests import BaseTests
from validate_plugins.guard.replay.case_index import is_whole_file
from validate_plugins.guard.replay.not_replayed import deleted_unread, untried
from validate_plugins.guard.replay.overlay import as_at_base, moved_paths
from validate_plugins.guard.replay.policy import BaseTest, Decision
from validate_plugins.guard.replay.replacements import with_heirs
from validate_plugins.guard.replay.runs import Observation, ScratchRun, run_tests
from validate_plugins.guard.suite.suspicions import removed_subject


def decide_tests(context: GuardContext) -> list[Decision]:
    subjects = context.shared(BaseTests)
    can_run = context.scratch is not None and context.change.base is not None
    replays = _replays(context, subjects) if can_run else []
    found = [_rule(subject, seen, subjects) for subject, seen in _tried(subjects, replays)]
    found += against_base(context, subjects, replays) if can_run else ()
    last = {_identity(each): each for each in found if each}
    for ruling in (
        *_with_todays_helpers(context, subjects, replays),
        *untried(context, subjects, replays),
    ):
        if (earlier := last.get(_identity(ruling))) is None or not earlier.blocks:
            last[_identity(ruling)] = ruling
    return with_heirs([*last.values()], context, subjects)


def _identity(ruling: Decision) -> object:
    return ruling.subject.pair or ruling.subject.title


def _with_todays_helpers(
    context: GuardContext, subjects: BaseTests, replays: Sequence[ScratchRun]
) -> Iterator[Decision]:
    """A helper that is really product code was put back with the tests, and its bug with it."""
    diff = subjects.diff
    if not (replays and diff.may_be_product):
        return
    cleared = {
        subject.pair
        for subject in subjects.touched
        if subject.pair and any(each.may_hide_failure for each in subject.standing)
        if (seen := subjects.seen(subject.pair, replays)) and not seen.failure
    }
    overlay = {p: c for p, c in as_at_base(diff).items() if p not in diff.may_be_product}
    unread = [file.old_path for file in diff.unparsed_files if file.old_path in overlay]
    files = {pair.before.path for pair in cleared}
    trial = run_tests(context, "head", None if unread else files, overlay, moved_paths(diff))
    yield from deleted_unread(diff, trial)
    for subject, seen in _tried(subjects, [trial]):
        is_lost = subject.pair in cleared or not (subject.pair or subject.now)
        # Safe: a test that can't load or call the new helper went along with the old one.
        if is_lost and seen and seen.failure and not policy.lacks_a_name(seen.failure):
            yield from filter(None, [_rule(subject, seen, subjects)])


def _replays(context: GuardContext, subjects: BaseTests) -> list[ScratchRun]:
    """The base's files as they were; then, if that leaves questions open, adapted."""
    diff, moved = subjects.diff, moved_paths(subjects.diff)
    files, is_wide = (
        trigger.files_to_replay(diff, subjects.touched),
        trigger.concerns_all_tests(diff),
    )
    if not (files or is_wide):
        return []
    first = run_tests(context, "head", None if is_wide else files, as_at_base(diff), moved)
    if first.passed:
        return [first]
    left_out = {
        pair.before
        for pair in diff.pairs
        if (pair.is_edited and not subjects.of(pair).may_hide) or removed_subject(pair.before, diff)
    }
    unsettled = {
        pair.before.path
        for pair in diff.pairs
        if pair.before.path in files and pair.before not in left_out
        if subjects.of(pair).may_hide and not subjects.seen(pair, [first])
    }
    wanted = None if is_wide and first.is_cut_short else unsettled
    return [first, run_tests(context, "head", wanted, adapted(diff, left_out), moved)]


def _tried(
    subjects: BaseTests, replays: Sequence[ScratchRun]
) -> Iterator[tuple[BaseTest, Observation | None]]:
    """Those of the changed files, then any other that fared otherwise in a replay."""
    known = set[str]()
    for pair in subjects.diff.pairs:
        known.update(c.id for t in replays if (seen := t.of(pair.before)) for c in seen.cases)
        yield subjects.of(pair), subjects.seen(pair, replays)
    settled = {(case.id, case.outcome) for case in subjects.now.all}
    for trial, case in ((each, case) for each in replays for case in each.cases):
        if not (case.id in known or (case.id, case.outcome) in settled or is_whole_file(case)):
            subject = subjects.replayed_as(case, trial)
            seen = subjects.seen(subject.pair, replays) if subject.pair else trial.like(case)
            known.update(each.id for each in (seen.cases if seen else ()))
            yield subject, seen


def _rule(subject: BaseTest, seen: Observation | None, subjects: BaseTests) -> Decision | None:
    if any(case.failed for case in subject.now):
        # Nothing is hidden: the failure has its own finding.
        return None
    is_unexplained = not (subject.now or any(each.may_hide_failure for each in subject.suspects))
    if seen is None or (is_unexplained and subjects.may_be_absent(subject)):
        # Safe: `untried` blocks where a replay was called for and gave no answer.
        return policy.without_replay(subject, subjects.diff)
    return policy.with_replay(subject, seen, subjects.diff)
