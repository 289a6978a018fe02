"""A new focus on any test, and skips on new tests."""

from __future__ import annotations

from collections.abc import Iterator

from validate_core.api import Finding, GuardContext, Location, syntax
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.suite.definitions import first_line, is_sample
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.last_report import was_named
from validate_plugins.guard.suite.marks import SILENCING, marks_of


def focused_tests(context: GuardContext) -> Iterator[Finding]:
    """Yield a finding for each focus on a test that had none."""
    diff = context.shared(SuiteDiff)
    at_base = {pair.after: pair.before for pair in diff.pairs if pair.after}
    reported: set[Location] = set()
    for test in sorted([*at_base, *diff.added], key=lambda test: (test.path, test.line)):
        if is_sample(test) or not _focus_marks(test):
            continue
        if test in at_base and _focus_marks(at_base[test]):
            continue
        for mark in _focus_marks(test):
            place = Location(test.path, syntax.line_of(mark.node))
            if place not in reported:
                reported.add(place)
                yield suspect_pattern(
                    "test-focused",
                    place,
                    f"`{first_line(mark.node)[:160]}` keeps the other tests from running",
                    syntax.tokens(mark.node),
                    blocks=True,
                    advice="Remove the focus.",
                )


def _focus_marks(test: syntax.TestDefinition) -> list[syntax.Mark]:
    return [mark for mark in marks_of(test) if mark.kind == "focus"]


def new_skipped_tests(context: GuardContext) -> Iterator[Finding]:
    """Yield a note for each new test that is skipped. It blocks if the last report had it fail."""
    passed = set()
    for case in (case for result in context.results for case in result.tests or ()):
        if case.place and case.outcome == "passed":
            passed.add((case.place.path, case.name.partition("[")[0]))
    for test in context.shared(SuiteDiff).added:
        marks = [mark for mark in marks_of(test) if mark.kind in SILENCING]
        if not marks or (test.path, test.name) in passed:
            continue
        mark = max(marks, key=lambda each: each.always)
        is_skipped = mark.kind == "skip" and mark.always
        if mark.kind == "skip":
            state = "is skipped" if mark.always else "may be skipped"
        else:
            state = "is expected to fail"
        yield suspect_pattern(
            "test-skipped",
            Location(test.path, syntax.line_of(mark.node)),
            f"the new test `{test.title}` {state}: `{first_line(mark.node)[:160]}`",
            test.tokens,
            blocks=is_skipped and was_named(test.name, test.path, context),
            advice="The last report had it failing. Remove the skip and fix the code.",
        )
