"""`retries`: combining a check's second run with its first."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from validate_core.execute.attempt import Attempt
from validate_core.records.evidence import Evidence, Fault


def worth_retrying(attempt: Attempt) -> bool:
    evidence = attempt.evidence
    if evidence.errors or evidence.diagnostics:
        return False
    return any(test.failed for test in evidence.tests) if evidence.tests else bool(evidence.exit)


def after_retry(first: Attempt, second: Attempt) -> Attempt:
    """Return both as one. The whole check ran again, as a test may fail only in its order."""
    before, now = first.evidence, second.evidence
    if now.errors:
        # Safe: the first run's failure stands.
        return first
    if not before.tests:
        if now.exit:
            return second
        # Safe: the team asked for `retries`, and the whole command has now passed.
        note = Fault(f"passed only when run again; at first: exit {before.exit}\n{first.tail}")
        return replace(second, evidence=replace(now, notes=(*now.notes, note)))
    earlier = {test.id: test for test in before.tests}
    failed = {test.id for test in before.tests if test.failed}
    # Counted, since of two tests with one name the one that failed may not have run again.
    ran_before, ran_now = _times_run(before), _times_run(now)
    if any(ran_now[name] < ran_before[name] for name in failed):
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


def _times_run(evidence: Evidence) -> Counter[str]:
    return Counter(t.id for t in evidence.tests or () if t.failed or t.outcome == "passed")
