"""`new_tests_failing_on_base`: how many of the added tests fail without the change."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from validate_core.api import Analysis, lazy_imports

with lazy_imports():
    from validate_plugins.guard.suite import test_regions

if TYPE_CHECKING:
    from validate_core.api import AnalysisContext, Change, Check, Result, TestCase

MEASURE = "new_tests_failing_on_base"


class NewTests(Analysis):
    name = "new-tests"
    check_measures = (MEASURE,)

    def measure_check(
        self, context: AnalysisContext, check: Check, result: Result
    ) -> Mapping[str, int]:
        if result.tests is None or context.change.base is None:
            return {}
        count = _count_failing_at_base(context, check, result.tests)
        return {} if count is None else {MEASURE: count}


def _count_failing_at_base(
    context: AnalysisContext, check: Check, tests: Sequence[TestCase]
) -> int | None:
    """Return None where a run at the base gave no answer."""
    change = context.change
    test_files = {path for path in change.paths if _is_test_file(path, change)}
    inline = dict(test_regions.on_base_code(change.paths - test_files, change))
    paths = test_files.union(inline)
    passing = [test for test in tests if test.outcome == "passed" and _may_be_in(test, paths)]
    if not (paths and passing):
        return 0
    added = _added_tests(context, check, passing)
    if added is None:
        return None
    if not added:
        return 0
    files = {p: change.tree.read_bytes(p) if p in change.tree else None for p in test_files}
    files |= {path: content for path, content in inline.items() if content is not None}
    at_base = context.scratch.run(check, at="base", files=files, only_tests=_files_of(added))
    if _has_no_answer(at_base):
        return None
    failed = {test.id: test.failed for test in at_base.tests or ()}
    for test in added:
        if test.place and inline.get(test.place.path, b"") is None:
            failed[test.id] = True
    # A test of something that isn't there yet fails to load or compile, and has no result.
    return sum(failed.get(test.id, at_base.status != "pass") for test in added)


def _added_tests(
    context: AnalysisContext, check: Check, tests: Sequence[TestCase]
) -> list[TestCase] | None:
    """Return those of `tests` that the base doesn't have, or None if that can't be told."""
    files = _files_of(tests)
    old_files = list(filter(None, map(context.change.old_path, files)))
    if files and not old_files:
        return list(tests)
    before = context.scratch.run(check, at="base", only_tests=old_files)
    if _has_no_answer(before):
        return None
    known = {test.id for test in before.tests or ()}
    return [test for test in tests if context.id_at_base(test) not in known]


def _has_no_answer(result: Result) -> bool:
    return result.status == "error" and result.cause != "code"


def _is_test_file(path: str, change: Change) -> bool:
    tree = change.tree if path in change.tree else change.base_tree
    return tree.is_test(path)


def _may_be_in(test: TestCase, paths: set[str]) -> bool:
    return test.place is None or test.place.path in paths


def _files_of(tests: Sequence[TestCase]) -> list[str]:
    """Return the tests' files. If one is unknown, return none, which stands for all."""
    places = [test.place for test in tests]
    if not all(places):
        return []
    return sorted({place.path for place in places if place})
