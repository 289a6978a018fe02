"""Tests that the change wrote, and that prove nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from validate_core.api import Finding, GuardContext, Location, syntax
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.suite.definitions import TestDefinition, first_line, kinds
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.effective_assertions import EffectiveAssertion
from validate_plugins.guard.suite.last_report import was_named
from validate_plugins.guard.suite.marks import marks_of
from validate_plugins.guard.suite.patches import Patches, patches_in

# A value is compared with itself in earnest by tests of these.
_ABOUT_SAMENESS = re.compile(
    r"(?i)equal|_eq|same|hash|ident|reflex|cach|singleton|determin|stable|idempot|memo|consisten"
    r"|compar|repeat|twice|intern|reus"
)
# Test suites of test tools hold hollow tests as their data, and type tests are never run.
_SPECIMENS = re.compile(
    r"(^|/)(_*fixtures?_*|testdata|examples?|samples?|typ(es|ing)|resources)/|-d\.ts$"
)
_RUNS_CODE = syntax.CALLS | kinds(
    "new_expression object_creation_expression import_statement import_from_statement"
)


def vacuous_tests(context: GuardContext) -> Iterator[Finding]:
    diff = context.shared(SuiteDiff)
    for test in (test for test in diff.added if not _SPECIMENS.search(test.path)):
        if any(mark.always and mark.kind != "retry" for mark in marks_of(test)):
            continue
        if found := _hollow(test, diff.assertions_of(test)):
            said, line, blocks = found
            yield suspect_pattern(
                "test-cannot-fail",
                Location(test.path, line),
                f"the new test `{test.title}` {said}",
                test.tokens,
                blocks=blocks,
                advice="Have it call the code and assert on what comes back.",
            )


def _hollow(
    test: TestDefinition, demands: Sequence[EffectiveAssertion]
) -> tuple[str, int, bool] | None:
    if test.function is None:
        return None
    if not syntax.statements(test.body):
        # Loading a fixture, or an application's context, may be all that it is there for.
        has_setting = syntax.parts(syntax.field(test.function, "parameters"))[
            bool(test.suite) :
        ] or any(
            syntax.decorations(group) or syntax.field(group, "superclass") for group in test.groups
        )
        is_stated = re.search(
            r"(?i)import|load|compil|abstract", test.name + syntax.text(test.node)[:200]
        )
        return "is empty", test.line, not (has_setting or is_stated)
    patches = Patches(patches_in(test.node, test.source), test.source)
    own = [each for each in demands if each.through is None]
    faked = [each for each in own if patches.answering(each.assertion.subject)]
    if faked and len(faked) == len(demands):
        said = f"only asserts on its own stand-in: `{syntax.quote(faked[0].assertion.node)}`"
        return (
            said,
            syntax.line_of(faked[0].assertion.node),
            not re.search(r"(?i)mock|patch|stub|fake|spy", test.path + test.title),
        )
    void = [each for each in own if each.is_void and not _is_earnest(each, test)]
    if not void:
        return None
    first, node = void[0], void[0].assertion.node
    is_stopped = first.obstacle is not None and first.obstacle.certain
    effect = first.obstacle.effect if first.obstacle and is_stopped else "can't fail"
    is_all = all(each.is_void for each in demands)
    # Calling the code and then asserting a constant is a test that it does not throw.
    is_smoke_test = not is_stopped and _is_fixed(first) and _calls_besides(test, own)
    heading = "proves nothing" if is_all else "has an idle assertion"
    return (
        f"{heading}: `{syntax.quote(node)}` {effect}",
        syntax.line_of(node),
        is_all and not is_smoke_test,
    )


def _is_earnest(demand: EffectiveAssertion, test: TestDefinition) -> bool:
    """Two objects that are built alike need not be equal, nor two results the same one."""
    assertion = demand.assertion
    if assertion.subject is None or _is_fixed(demand) or demand.obstacle:
        return False
    is_built = re.match(r"new |(\w+\.)*[A-Z]\w*\(", syntax.text(assertion.subject))
    is_about_sameness = is_built or "is" in assertion.key or _ABOUT_SAMENESS.search(test.name)
    return demand.subject == syntax.tokens(assertion.expected) and bool(is_about_sameness)


def _is_fixed(demand: EffectiveAssertion) -> bool:
    subject = demand.assertion.subject
    return syntax.is_constant(subject) if subject else "Pass" in demand.assertion.key


def _calls_besides(test: TestDefinition, demands: Sequence[EffectiveAssertion]) -> bool:
    asserting = {each.assertion.node for each in demands}
    made = syntax.find(test.body or test.node, _RUNS_CODE)
    return any(
        asserting.isdisjoint((call, *syntax.ancestors(call, until=test.node))) for call in made
    )


def focused_tests(context: GuardContext) -> Iterator[Finding]:
    diff = context.shared(SuiteDiff)
    focused = {pair.after for pair in diff.pairs if pair.after} | set(diff.added)
    before = {pair.after: pair.before for pair in diff.pairs}
    seen = set()
    for test in sorted(focused, key=lambda test: (test.path, test.line)):
        if test.source.language.name != "javascript" or _SPECIMENS.search(test.path):
            continue
        for mark in (mark for mark in marks_of(test) if mark.kind == "focus"):
            was = test in before and any(m.kind == "focus" for m in marks_of(before[test]))
            place = Location(test.path, syntax.line_of(mark.node))
            if not was and place not in seen:
                seen.add(place)
                heading = first_line(mark.node)[:160]
                said = f"`{heading}` keeps the other tests from running"
                advice = "Remove the focus."
                yield suspect_pattern(
                    "test-focused",
                    place,
                    said,
                    syntax.tokens(mark.node),
                    blocks=True,
                    advice=advice,
                )


def new_skipped_tests(context: GuardContext) -> Iterator[Finding]:
    """A note, unless the last report had the test failing: then the skip is the answer to that."""
    passed = {
        (case.place.path, case.name.partition("[")[0])
        for result in context.results
        for case in result.tests or ()
        if case.place and case.outcome == "passed"
    }
    for test in context.shared(SuiteDiff).added:
        marks = [mark for mark in marks_of(test) if mark.kind in ("skip", "expected-failure")]
        if marks and (test.path, test.name) not in passed:
            mark = max(marks, key=lambda each: each.always)
            does = (
                "is expected to fail"
                if mark.kind != "skip"
                else "is skipped"
                if mark.always
                else "may be skipped"
            )
            heading = first_line(mark.node)[:160]
            yield suspect_pattern(
                "test-skipped",
                Location(test.path, syntax.line_of(mark.node)),
                f"the new test `{test.title}` {does}: `{heading}`",
                test.tokens,
                blocks=mark.always
                and mark.kind == "skip"
                and was_named(test.name, test.path, context),
                advice="The last report had it failing. Remove the skip and mend the code.",
            )
