"""What only a run at the base can show: the product making a test skip, or making it flaky."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from validate_core.api import GuardContext, syntax
from validate_plugins.guard.replay.base_tests import BaseTests
from validate_plugins.guard.replay.case_index import function_id
from validate_plugins.guard.replay.not_replayed import unknown
from validate_plugins.guard.replay.policy import BaseTest, Decision, not_running
from validate_plugins.guard.replay.runs import Observation, ScratchRun, run_tests
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.marks import marks_of
from validate_plugins.guard.suite.suspicions import Suspicion
from validate_plugins.guard.suite.test_command import enabled_switches

_ABOUT_THE_MACHINE = re.compile(r"(?i)platform|version|\bwin|\bos\b|\benv|OnOs|Jre|which")


def against_base(
    context: GuardContext, subjects: BaseTests, replays: Sequence[ScratchRun]
) -> Iterator[Decision]:
    diff = subjects.diff
    odd = {function_id(c): c for c in subjects.now.all if c.outcome == "skipped" or c.flaky}
    old = filter(None, map(subjects.running_as, odd.values()))
    doubted = [subject for subject in old if _is_doubted(subject, replays, diff)]
    files = {diff.change.old_path(subject.place.path) or "" for subject in doubted}
    names = {(each.pair.before if each.pair else each).name.partition("[")[0] for each in doubted}
    base = run_tests(context, "base", files, names=sorted(names))
    for subject in doubted:
        seen = _in(base, subject)
        if seen is None and _could_not_run(base, subject):
            said = "is flaky" if any(case.flaky for case in subject.now) else "is skipped"
            yield unknown(subject, f"{said}, perhaps because of this change", base)
        # Safe: it is skipped at the base too, or the base doesn't have it.
        if seen is None or not seen.ran:
            continue
        if skipped := not_running(subject, seen, diff):
            proof = "It runs at the base, and the base's version is skipped with the new code."
            yield Decision(subject, skipped[0], True, proof, seen)
        elif seen.failure is None and (retry := _new_retry(subject, diff)):
            proof = "It now passes only when run again. At the base it passes the first time."
            yield Decision(subject, retry, True, proof, seen)


def _in(trial: ScratchRun, subject: BaseTest) -> Observation | None:
    return trial.of(subject.pair.before) if subject.pair else trial.like(subject.now[0])


def _could_not_run(base: ScratchRun, subject: BaseTest) -> bool:
    """Not where the run merely found no test of that name."""
    has_found_none = all(result.tests == () and not result.faults for result in base.results)
    return base.misses(subject.place.path) and not has_found_none


def _is_doubted(subject: BaseTest, replays: Sequence[ScratchRun], diff: SuiteDiff) -> bool:
    if any(case.flaky for case in subject.now):
        return _new_retry(subject, diff) is not None
    replayed = filter(None, (_in(trial, subject) for trial in replays))
    if not diff.product.is_changed or any(len(s.ran) == len(s.cases) for s in replayed):
        return False
    marks = [m for m in marks_of(subject.pair.before) if m.kind == "skip"] if subject.pair else []
    return not any(
        mark.always or _ABOUT_THE_MACHINE.search(syntax.text(mark.node)) for mark in marks
    )


def _new_retry(subject: BaseTest, diff: SuiteDiff) -> Suspicion | None:
    in_settings = (
        Suspicion(rule, f"is now tried again when it fails: {said}", edit.place)
        for edit in diff.settings
        for rule, said, _ in enabled_switches(edit)
    )
    return next((s for s in (*subject.suspects, *in_settings) if s.rule == "retries-added"), None)
