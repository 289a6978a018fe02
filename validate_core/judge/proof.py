"""`new_tests_failing_on_base`: how many of the added tests fail without the change."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from validate_core.change.diff import Change
from validate_core.execute.scratch import ScratchRunner
from validate_core.judge.regressions import id_at_base
from validate_core.records.check import Check
from validate_core.records.evidence import TestCase
from validate_core.records.result import Result
from validate_core.records.run import Plan

MEASURE = "new_tests_failing_on_base"


def with_proof(
    results: Sequence[Result], plan: Plan, change: Change, scratch: ScratchRunner
) -> tuple[Result, ...]:
    """`results`, each that has tests with the measure added, if a bar asks for it."""
    if MEASURE not in plan.wanted or change.base is None:
        return tuple(results)
    checks = {check.check_id: check for check in plan.checks}
    counts = (_count(checks[result.check_id], result, change, scratch) for result in results)
    return tuple(
        result if count is None else replace(result, measures={**result.measures, MEASURE: count})
        for result, count in zip(results, counts, strict=True)
    )


def _count(check: Check, result: Result, change: Change, scratch: ScratchRunner) -> int | None:
    """None where the runs leave it unknown."""
    if result.tests is None:
        return None
    written = {path for path in change.paths if _is_test(path, change)}
    passing = [t for t in result.tests if t.outcome == "passed" and _may_be_in(t, written)]
    added = _added(check, passing, change, scratch) if written and passing else []
    if not added:
        return None if added is None else 0
    overlay = {p: change.tree.read_bytes(p) if p in change.tree else None for p in written}
    without = scratch.run(check, at="base", files=overlay, only_tests=_files(added))
    if without.status == "error" and without.cause != "code":
        return None
    outcomes = {test.id: test for test in without.tests or ()}
    # A test of something that isn't there yet fails to load or compile, and has no result.
    is_broken = without.status != "pass"
    return sum(outcomes[test.id].failed if test.id in outcomes else is_broken for test in added)


def _added(
    check: Check, tests: Sequence[TestCase], change: Change, scratch: ScratchRunner
) -> list[TestCase] | None:
    earlier = [old for path in _files(tests) if (old := change.old_path(path))]
    if _files(tests) and not earlier:
        return list(tests)
    before = scratch.run(check, at="base", only_tests=earlier)
    if before.status == "error" and before.cause != "code":
        return None
    known = {test.id for test in before.tests or ()}
    return [test for test in tests if id_at_base(test, change) not in known]


def _is_test(path: str, change: Change) -> bool:
    return (change.tree if path in change.tree else change.base_tree).is_test(path)


def _may_be_in(test: TestCase, paths: set[str]) -> bool:
    return test.place is None or test.place.path in paths


def _files(tests: Sequence[TestCase]) -> list[str]:
    """Empty, which stands for all files, if a test's own is unknown."""
    places = [test.place for test in tests]
    return sorted({place.path for place in places if place}) if all(places) else []
