"""Tests that git holds, but that a sparse checkout keeps off the disk, are run in a whole copy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from validate_core.change.roles import looks_like_test
from validate_core.change.snapshot import Snapshot
from validate_core.change.tree import is_within
from validate_core.execute.context import RunContext
from validate_core.execute.scratch import ScratchRunner
from validate_core.records.check import Check
from validate_core.records.evidence import Fault, Location
from validate_core.records.result import Result

_OUTSIDE = "some tests are outside the sparse checkout"


def with_absent_tests(
    context: RunContext, scratch: ScratchRunner, results: tuple[Result, ...]
) -> tuple[Result, ...]:
    """Return `results`, where each that missed such tests is from a whole copy or says so."""
    snapshot = context.session.snapshot
    tests = list(filter(looks_like_test, snapshot.absent))
    if not tests:
        return results
    by_id = {check.check_id: check for check in context.plan.checks}
    return tuple(
        _completed(result, by_id[result.check_id], tests, snapshot, scratch) for result in results
    )


def _completed(
    result: Result, check: Check, tests: Sequence[str], snapshot: Snapshot, scratch: ScratchRunner
) -> Result:
    missed = [path for path in tests if is_within(path, check.cwd)]
    may_run_tests = check.check_class in ("tests", "gate") or result.tests is not None
    if not (missed and may_run_tests and result.status == "pass"):
        return result
    if not _are_downloaded(missed, snapshot):
        return _unchecked(result, "this partial clone has not downloaded them", missed[0], snapshot)
    whole = scratch.run(check, at="head", coverage=True)
    if whole.status == "error":
        why = f"in a whole copy they gave no answer: {whole.summary}"
        return _unchecked(result, why, missed[0], snapshot)
    if whole.diagnostics and not any(test.failed for test in whole.tests or ()):
        # Safe: it is a scanner, and what it finds out there is not in the change.
        return result
    note = Fault(f"{_OUTSIDE}; they were run in a whole copy", Location(missed[0]))
    return replace(whole, reproduce=result.reproduce, notes=(*whole.notes, note))


def _are_downloaded(paths: Sequence[str], snapshot: Snapshot) -> bool:
    asked = "".join(f"{snapshot.tree.entries[path][7:]}\n" for path in paths).encode()
    answer = snapshot.git.attempt("cat-file", "--batch-check", send=asked, offline=True)
    return answer.exit == 0 and b" missing" not in answer.stdout


def _unchecked(result: Result, why: str, path: str, snapshot: Snapshot) -> Result:
    """Return `result` with a fault that names the content, so that an acceptance can lapse."""
    said = f"{_OUTSIDE}, and {why}\nThey have not run on these files ({snapshot.digest:.10})."
    return replace(result, faults=(*result.faults, Fault(said, Location(path), kind="unchecked")))
