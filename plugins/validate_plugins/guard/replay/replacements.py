"""Tests that look deleted, but were rewritten because the behaviour that they pinned changed.

With another name and another input, only a run can tell such a replacement from an easier test:
on the base's code, it fails on the very behaviour that the old test expected.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from validate_core.api import GuardContext, Location, TestCase, syntax
from validate_plugins.guard.lookup import Lookup
from validate_plugins.guard.replay import failures
from validate_plugins.guard.replay.base_tests import BaseTests
from validate_plugins.guard.replay.decision import Grounds, GuardDecision
from validate_plugins.guard.replay.overlay import Overlay
from validate_plugins.guard.replay.runs import ScratchRun, run_tests
from validate_plugins.guard.suite.definitions import tests_in
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.strength import Strength
from validate_plugins.guard.suite.suspicions import Suspicion
from validate_plugins.guard.suite.test_inputs import calls_in
from validate_plugins.guard.suite.test_regions import with_regions_of

_MAX_CANDIDATES = 30
_EXPECTED_VALUE = re.compile(r'"[^"]{2,}"|\d[\d.]+|[A-Z]\w*(Error|Exception)')


def reconsider(
    decisions: Sequence[GuardDecision], context: GuardContext, tests: BaseTests
) -> list[GuardDecision]:
    """Return `decisions`, with each deleted test that has a proven replacement decided anew."""
    candidates = [_candidate(decision, tests) for decision in decisions]
    paths = {candidate.path for candidate in candidates if candidate}
    overlay: Overlay = {path: context.change.tree.read_bytes(path) for path in paths}
    for edit in tests.diff.region_edits:
        if edit.before and edit.after and edit.after.path in paths:
            del overlay[edit.after.path]
            overlay[edit.before.path] = with_regions_of(edit.after, edit.before)
    purpose = "the new tests on the base's code, to see whether they replace deleted ones"
    base = run_tests(context, purpose, at="base", files=paths, overlay=overlay)
    revised = []
    for decision, candidate in zip(decisions, candidates, strict=True):
        if candidate and _is_proven(candidate, decision, base, tests.diff):
            revised.append(_replaced_by(candidate, decision))
        else:
            revised.append(decision)
    return revised


def _candidate(decision: GuardDecision, tests: BaseTests) -> syntax.TestDefinition | None:
    """Return a new test in a deleted one's position that calls the same code and is as strict."""
    pair, diff = decision.test.pair, tests.diff
    is_blocked_deletion = decision.blocks and decision.suspicion.rule == "test-deleted"
    if not (pair and is_blocked_deletion and decision.observation):
        return None
    old = pair.before
    nearby = _passing_new_tests(tests).rarest((_positions(diff)[old], n) for n in calls_in(old))
    # Safe: a test for which no replacement is found stays deleted, and blocks.
    for new in nearby[:_MAX_CANDIDATES]:
        is_as_strict = _exact_assertions(new, diff) >= len(diff.assertions_of(old, at_base=True))
        if calls_in(old) <= calls_in(new) and is_as_strict:
            return new
    return None


def _exact_assertions(test: syntax.TestDefinition, diff: SuiteDiff) -> int:
    """Return how many of a test's assertions demand an exact value, and are sure to be reached."""
    return sum(
        each.assertion.strength == Strength.EXACT and not each.obstacle
        for each in diff.assertions_of(test)
    )


@functools.cache
def _positions(diff: SuiteDiff) -> Mapping[syntax.TestDefinition, tuple[str, int]]:
    """Return each old and new test's file, and how many tests of both sides precede it there."""
    kept, added = {pair.before for pair in diff.pairs if pair.after}, set(diff.added)
    positions = {}
    for edit in diff.edits_with_test_code:
        for source in (edit.before, edit.after):
            count = 0
            for test in tests_in(source):
                positions[test] = test.path, count
                is_on_both_sides = test in kept if source is edit.before else test not in added
                if is_on_both_sides:
                    count += 1
    return positions


@functools.cache
def _passing_new_tests(tests: BaseTests) -> Lookup[syntax.TestDefinition]:
    """Return the new tests that pass, by their position together with each name that they call."""

    def passes(test: syntax.TestDefinition) -> bool:
        return {case.outcome for case in tests.current.of(test)} == {"passed"}

    def keys(test: syntax.TestDefinition) -> list[tuple[object, str]]:
        return [(_positions(tests.diff)[test], name) for name in calls_in(test)]

    return Lookup(filter(passes, tests.diff.added), keys)


def _is_proven(
    new: syntax.TestDefinition, decision: GuardDecision, base: ScratchRun, diff: SuiteDiff
) -> bool:
    seen, pair = base.of(new), decision.test.pair
    new_failure = seen.failure if seen else None
    old_failure = decision.observation.failure if decision.observation else None
    if not (pair and new_failure and old_failure):
        return False
    if _shows_old_expectation(new_failure, pair.before, new, diff):
        return True
    # The interface changed: neither version of the code takes what the other's test gives it.
    return failures.is_wrong_type(old_failure) and failures.is_wrong_type(new_failure)


def _shows_old_expectation(
    failure: TestCase, old: syntax.TestDefinition, new: syntax.TestDefinition, diff: SuiteDiff
) -> bool:
    """Return whether the base gave `new` a value or an error that only `old` expected."""
    tokens = set[str]()
    for assertion in (each.assertion for each in diff.assertions_of(old, at_base=True)):
        tokens |= set(syntax.tokens(assertion.node)) - set(syntax.tokens(assertion.subject))
    for token in filter(_EXPECTED_VALUE.fullmatch, tokens - set(new.tokens)):
        value = re.escape(token.strip('"'))
        if re.search(rf"(?<!\w){value}(?!\w)", failure.message):
            return True
    return False


def _replaced_by(new: syntax.TestDefinition, decision: GuardDecision) -> GuardDecision:
    description = f"gave way to `{new.title}`, which fails on the base's code"
    suspicion = Suspicion("expectation-changed", description, Location(new.path, new.line))
    grounds = Grounds.LOCKED if decision.test.is_locked else Grounds.REPLACED
    return replace(decision, suspicion=suspicion, grounds=grounds)
