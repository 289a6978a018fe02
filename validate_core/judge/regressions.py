"""Telling regressions from inherited failures, by running the failing tests at the base."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from validate_core.change.diff import Change
from validate_core.execute.baseline import id_at_base
from validate_core.execute.scratch import ScratchRunner
from validate_core.host.language_lookup import all_languages, any_of, combined_pattern
from validate_core.records.check import Check
from validate_core.records.evidence import TestCase
from validate_core.records.result import Result

FailureOrigin = Literal["regression", "inherited"]


def classify_failures(
    checks: Sequence[Check], results: Sequence[Result], change: Change, scratch: ScratchRunner
) -> dict[tuple[str, str], FailureOrigin]:
    """Return each failure's origin by check and test, if the base had that test and ran it."""
    by_id = {check.check_id: check for check in checks}
    origins: dict[tuple[str, str], FailureOrigin] = {}
    for result in results:
        failed = [test for test in result.tests or () if test.failed]
        if not failed or change.base is None:
            continue
        before: Sequence[TestCase] = failed
        if change.files:
            before = _at_base(by_id[result.check_id], failed, change, scratch)
        earlier = {test.id: test for test in before}
        passing_files = {t.place.path for t in before if t.place and t.outcome == "passed"}
        for test in failed:
            was = earlier.get(id_at_base(test, change))
            unloadable = _unloadable_file(test)
            used_to_load = unloadable and change.old_path(unloadable) in passing_files
            if was and was.failed and _is_same_kind(was, test):
                origins[result.check_id, test.id] = "inherited"
            elif used_to_load or (was and was.outcome == "passed"):
                origins[result.check_id, test.id] = "regression"
    return origins


def _unloadable_file(test: TestCase) -> str | None:
    """Return the path of the file, if `test` is the one result of a file that didn't load."""
    if test.outcome == "error" and test.place and test.id.endswith(test.place.path):
        return test.place.path
    return None


def _is_same_kind(was: TestCase, test: TestCase) -> bool:
    """Return whether a test fails now in the way that it did at the base.

    A test that couldn't load or set up in the copy says nothing about a wrong answer here.
    """
    if _missing_module().match(was.message) and not _missing_module().match(test.message):
        return False
    return was.outcome == test.outcome


@combined_pattern
def _missing_module() -> str:
    return any_of(language.test_output.missing_module for language in all_languages())


def _at_base(
    check: Check, failed: Sequence[TestCase], change: Change, scratch: ScratchRunner
) -> Sequence[TestCase]:
    places = [test.place for test in failed]
    files = {old for place in places if place and (old := change.old_path(place.path))}
    if not all(places):
        files = set()
    elif not files:
        return ()
    # Safe: with no answer from the base, a failure is not called inherited, and blocks.
    return scratch.run(check, at="base", only_tests=sorted(files)).tests or ()
