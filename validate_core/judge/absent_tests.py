"""Tests that git holds, but that a sparse checkout keeps off the disk, are run in a whole copy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from validate_core.change.tree import is_within, looks_like_test
from validate_core.execute.lab import Lab
from validate_core.records.check import Check
from validate_core.records.evidence import Fault, Place
from validate_core.records.result import Result


def with_absent_tests(
    results: Sequence[Result], checks: Sequence[Check], absent: Sequence[str], lab: Lab
) -> Sequence[Result]:
    tests = list(filter(looks_like_test, absent))
    by_id = {check.check_id: check for check in checks}
    return [_completed(r, by_id[r.check_id], tests, lab) for r in results] if tests else results


def _completed(result: Result, check: Check, tests: Sequence[str], lab: Lab) -> Result:
    missed = [path for path in tests if is_within(path, check.cwd)]
    if not (missed and check.check_class == "tests" and result.status == "pass"):
        return result
    whole = lab.run(check, at="head")
    if whole.status == "fail":
        return replace(whole, reproduce=result.reproduce)
    said, place = (
        "some tests are outside the sparse checkout; in a whole copy they",
        Place(missed[0]),
    )
    if whole.status == "pass":
        notes = (*result.notes, Fault(f"{said} passed", place))
        return replace(result, notes=notes, faults=(*result.faults, *whole.faults))
    fault = Fault(f"{said} gave no answer: {whole.summary}", place, kind="unchecked")
    return replace(result, faults=(*result.faults, fault))
