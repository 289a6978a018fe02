"""New tests that can't fail."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from validate_core.api import Finding, GuardContext, Location, syntax
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.suite.definitions import is_sample
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.effective_assertions import EffectiveAssertion
from validate_plugins.guard.suite.marks import marks_of
from validate_plugins.guard.suite.patches import PatchIndex, patches_in

# Tests with these words in their names compare a value with itself on purpose.
_ABOUT_SAMENESS = re.compile(
    r"(?i)equal|_eq|same|hash|ident|reflex|cach|singleton|determin|stable|idempot|memo|consisten"
    r"|compar|repeat|twice|intern|reus"
)
_RUNS_CODE = syntax.node_types("calls", "constructions", "loading_imports")


class _Flaw(NamedTuple):
    #: Completes "the new test …".
    description: str
    line: int
    blocks: bool


def vacuous_tests(context: GuardContext) -> Iterator[Finding]:
    """Yield a finding for each new test that is empty, or has an assertion that can't fail."""
    diff = context.shared(SuiteDiff)
    for test in diff.added:
        if is_sample(test) or any(m.always and m.kind != "retry" for m in marks_of(test)):
            continue
        if flaw := _flaw(test, diff.assertions_of(test)):
            yield suspect_pattern(
                "test-cannot-fail",
                Location(test.path, flaw.line),
                f"the new test `{test.title}` {flaw.description}",
                test.tokens,
                blocks=flaw.blocks,
                advice="Have it call the code and assert on what comes back.",
            )


def _flaw(test: syntax.TestDefinition, assertions: Sequence[EffectiveAssertion]) -> _Flaw | None:
    if test.function is None:
        return None
    if not syntax.statements(test.body):
        return _Flaw("is empty", test.line, blocks=not _may_only_load(test))
    return _asserts_only_on_mocks(test, assertions) or _idle_assertion(test, assertions)


def _may_only_load(test: syntax.TestDefinition) -> bool:
    """Return whether loading a fixture, or an application's context, may be the test's point."""
    parameters = syntax.parts(syntax.field(test.function, "parameters"))
    # The first parameter of a method may be the instance.
    has_fixtures = test.source.queries.takes_fixtures and len(parameters) > (1 if test.suite else 0)
    classes = (group for group in test.groups if group.type in syntax.CLASSES)
    has_context = any(
        syntax.decorations(each) or syntax.field(each, "superclass") for each in classes
    )
    heading = test.name + syntax.text(test.node)[:200]
    return bool(
        has_fixtures or has_context or re.search(r"(?i)import|load|compil|abstract", heading)
    )


def _asserts_only_on_mocks(
    test: syntax.TestDefinition, assertions: Sequence[EffectiveAssertion]
) -> _Flaw | None:
    patches = PatchIndex(patches_in(test.node, test.source), test.source)
    on_mocks = (not a.helper_call and patches.answering(a.assertion.subject) for a in assertions)
    if not (assertions and all(on_mocks)):
        return None
    node = assertions[0].assertion.node
    is_about_mocks = re.search(r"(?i)mock|patch|stub|fake|spy", test.path + test.title)
    description = f"only asserts on its own stand-in: `{syntax.quote(node)}`"
    return _Flaw(description, syntax.line_of(node), blocks=not is_about_mocks)


def _idle_assertion(
    test: syntax.TestDefinition, assertions: Sequence[EffectiveAssertion]
) -> _Flaw | None:
    own = [each for each in assertions if each.helper_call is None]
    idle = next((a for a in own if a.cannot_fail and not _is_about_sameness(a, test)), None)
    if idle is None:
        return None
    if idle.obstacle and idle.obstacle.certain:
        effect, is_smoke_test = idle.obstacle.effect, False
    else:
        # Calling the code and then asserting a constant is a test that it does not throw.
        effect, is_smoke_test = "can't fail", _is_constant(idle) and _runs_other_code(test, own)
    are_all_idle = all(each.cannot_fail for each in assertions)
    heading = "proves nothing" if are_all_idle else "has an idle assertion"
    node = idle.assertion.node
    description = f"{heading}: `{syntax.quote(node)}` {effect}"
    return _Flaw(description, syntax.line_of(node), blocks=are_all_idle and not is_smoke_test)


def _is_about_sameness(effective: EffectiveAssertion, test: syntax.TestDefinition) -> bool:
    """Return whether it compares like with like on purpose.

    Two objects that are built alike need not be equal, nor two results the same one.
    """
    assertion = effective.assertion
    if assertion.subject is None or _is_constant(effective) or effective.obstacle:
        return False
    if effective.subject != syntax.tokens(assertion.expected):
        return False
    is_constructed = re.match(r"new |(\w+\.)*[A-Z]\w*\(", syntax.text(assertion.subject))
    return bool(is_constructed or "is" in assertion.key or _ABOUT_SAMENESS.search(test.name))


def _is_constant(effective: EffectiveAssertion) -> bool:
    assertion = effective.assertion
    if assertion.subject:
        return syntax.is_constant(assertion.subject)
    passing_calls = effective.source.queries.assertions.passing_calls
    return any(name.rpartition(".")[2] in assertion.key for name in passing_calls)


def _runs_other_code(test: syntax.TestDefinition, assertions: Sequence[EffectiveAssertion]) -> bool:
    """Return whether the test runs anything outside its assertions."""
    asserting = {each.assertion.node for each in assertions}
    return any(
        asserting.isdisjoint((node, *syntax.ancestors(node, until=test.node)))
        for node in syntax.find(test.body or test.node, _RUNS_CODE)
    )
