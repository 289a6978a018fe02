"""Folding a re-run into the run before it."""

from __future__ import annotations

from dataclasses import replace

from validate_core.execute.attempt import Attempt
from validate_core.records.evidence import Fault


def worth_retrying(attempt: Attempt) -> bool:
    evidence = attempt.evidence
    if evidence.errors or evidence.diagnostics:
        return False
    return any(test.failed for test in evidence.tests) if evidence.tests else bool(evidence.exit)


def after_retry(first: Attempt, second: Attempt) -> Attempt:
    """The whole check is run again: a test that passes alone may still fail in its order."""
    before, now = first.evidence, second.evidence
    if now.errors:
        return first
    if not before.tests:
        note = Fault(f"passed only when run again; at first: exit {before.exit}\n{first.tail}")
        return (
            second if now.exit else replace(second, evidence=replace(now, notes=(*now.notes, note)))
        )
    earlier = {test.id: test for test in before.tests}
    failed = {test.id for test in before.tests if test.failed}
    if not failed <= {
        test.id for test in now.tests or () if test.failed or test.outcome == "passed"
    }:
        return first
    tests = []
    for test in now.tests or ():
        was = earlier.get(test.id, test)
        if test.failed and was.outcome == "passed" and test.id not in failed:
            test = replace(test, outcome="passed", flaky=True)
        elif test.outcome == "passed" and (test.id in failed or was.flaky):
            test = replace(test, flaky=True, message=was.message, frames=was.frames)
        tests.append(test)
    excused = any(test.failed for test in now.tests or ()) and not any(t.failed for t in tests)
    return replace(
        second, evidence=replace(now, tests=tuple(tests), exit=0 if excused else now.exit)
    )
