"""Which missed bars only repeat another finding, so that views can show one cause once."""

from __future__ import annotations

from collections.abc import Sequence

from validate_core.records.bar import Gate, Reading
from validate_core.records.finding import Finding
from validate_core.records.result import Result
from validate_core.records.run import Run

_FAILED_TEST_MEASURES = ("tests_failed", "tests_passed_pct", "tests_passed")


def bars_by_cause(run: Run) -> dict[Finding, list[Finding]]:
    """Map a check's finding to the findings of the bars that fixing the check will meet too."""
    gates = {(gate.id, gate.bar.location): gate for gate in run.gates}
    results = {result.check_id: result for result in run.results}
    by_check: dict[str, list[Finding]] = {}
    for finding in run.verdict.findings:
        if finding.id in results and (finding.id, finding.location) not in gates:
            for check in (finding.id, *finding.related_checks):
                by_check.setdefault(check, []).append(finding)
    # An accepted failure still misses its bar, whatever else is fixed.
    waived = {note.id for note in run.verdict.notes if note.accepted}
    by_cause: dict[Finding, list[Finding]] = {}
    for missed in run.verdict.findings:
        gate = gates.get((missed.id, missed.location))
        # A bar with advice needs something of its own, such as a binding or a sign-off.
        if gate is None or missed.advice or not waived.isdisjoint(missed.related_checks):
            continue
        related = [results[check] for check in missed.related_checks if check in results]
        causes = [cause for check in missed.related_checks for cause in by_check.get(check, ())]
        if causes and _is_explained(gate, related, causes):
            tests = _tests_behind(gate, related)
            named = (cause for cause in causes if cause.rule in tests)
            by_cause.setdefault(next(named, causes[0]), []).append(missed)
    return by_cause


def _tests_behind(gate: Gate, results: Sequence[Result]) -> set[str]:
    """Return the ids of the tests for which the bar is missed."""
    if gate.unproven_tests:
        return set(gate.unproven_tests)
    missed = {reading.measure for reading in gate.readings if not reading.met}
    tests = [test for result in results for test in result.tests or ()]
    if missed.intersection(_FAILED_TEST_MEASURES):
        return {test.id for test in tests if test.failed}
    return {test.id for test in tests if test.flaky and "tests_flaky" in missed}


def _is_explained(gate: Gate, results: Sequence[Result], causes: Sequence[Finding]) -> bool:
    if gate.status == "unmeasured":
        return any(r.status == "error" or (r.faults and not r.tests) for r in results)
    missed = (reading for reading in gate.readings if not reading.met)
    return all(_is_due_to(reading, results, causes) for reading in missed)


def _is_due_to(reading: Reading, results: Sequence[Result], causes: Sequence[Finding]) -> bool:
    """Return whether `reading` would be within its limit with `causes` gone. Coverage would not."""
    measure, limit = reading.measure, reading.threshold.number if reading.threshold else 0
    tests = [test for result in results for test in result.tests or ()]
    if measure in _FAILED_TEST_MEASURES:
        has_enough = measure != "tests_passed" or len(tests) >= limit
        return has_enough and any(test.failed for test in tests)
    if measure == "tests_flaky":
        return {test.id for test in tests if test.flaky} <= {cause.rule for cause in causes}
    if measure == "build_failures":
        return True
    # A count of diagnostics also stands as `new_<name>`. Old ones have no finding that blocks.
    name = measure.removeprefix("new_")
    names = ("lint_errors", "lint_warnings") if name == "lint_findings" else (name,)
    counts = []
    for result in results:
        for each in names:
            if f"new_{each}" in result.measures:
                counts.append((result.measures.get(each), result.measures[f"new_{each}"]))
    return bool(counts) and (name != measure or all(every == new for every, new in counts))
