"""A test that was rewritten beyond recognition, because the behaviour that it pinned changed.

Another name and another input make it look deleted. Only a run can tell it from a swap for an
easier test: at the base, its heir meets the very behaviour that the old test asked for.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from validate_core.api import GuardContext, Location, TestCase, syntax
from validate_plugins.guard.lookup import Lookup
from validate_plugins.guard.replay.base_tests import BaseTests
from validate_plugins.guard.replay.policy import Decision
from validate_plugins.guard.replay.runs import ScratchRun, run_tests
from validate_plugins.guard.suite.definitions import TestDefinition, tests_in
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.matching import calls_in
from validate_plugins.guard.suite.strength import Strength
from validate_plugins.guard.suite.suspicions import Suspicion

_MOST_TRIED = 30
_WRONG_SHAPE = re.compile(r"\b(TypeError|AttributeError|KeyError)\b")
_EXPECTED = re.compile(r'"[^"]{2,}"|\d[\d.]+|[A-Z]\w*(Error|Exception)')


def with_heirs(
    found: Sequence[Decision], context: GuardContext, subjects: BaseTests
) -> list[Decision]:
    heirs = {n: heir for n, ruling in enumerate(found) if (heir := _heir(ruling, subjects))}
    if not heirs:
        return list(found)
    change, paths = context.change, {heir.path for heir in heirs.values()}
    base = run_tests(context, "base", paths, {path: change.tree.read_bytes(path) for path in paths})
    return [
        _tried(ruling, heirs[n], base, subjects.diff) if n in heirs else ruling
        for n, ruling in enumerate(found)
    ]


def _heir(ruling: Decision, subjects: BaseTests) -> TestDefinition | None:
    """A new test that stands where the deleted one stood, calls the same code and is as strict."""
    pair, diff = ruling.subject.pair, subjects.diff
    if not (pair and ruling.blocks and ruling.suspect.rule == "test-deleted" and ruling.seen):
        return None
    old = pair.before
    likely = _new_tests(subjects).rarest((_gaps(diff)[old], name) for name in calls_in(old))
    # Safe: a test for which no heir is found stays deleted, and blocks.
    for new in likely[:_MOST_TRIED]:
        exact = [d for d in diff.assertions_of(new) if d.assertion.strength == Strength.EXACT]
        is_as_strict = sum(not d.obstacle for d in exact) >= len(
            diff.assertions_of(old, at_base=True)
        )
        if calls_in(old) <= calls_in(new) and is_as_strict:
            return new
    return None


@functools.cache
def _gaps(diff: SuiteDiff) -> Mapping[TestDefinition, tuple[str, int]]:
    """Where each test of either side stands: its file, and how many lasting tests precede it."""
    kept, added = {pair.before for pair in diff.pairs if pair.after}, set(diff.added)
    gaps = {}
    for edit in diff.edits:
        for source in (edit.before, edit.after):
            count = 0
            for test in tests_in(source):
                gaps[test] = test.path, count
                count += test in kept if source is edit.before else test not in added
    return gaps


@functools.cache
def _new_tests(subjects: BaseTests) -> Lookup[TestDefinition]:
    """Those that pass, by where they stand together with each name that they call."""
    diff, now = subjects.diff, subjects.now
    passing = (test for test in diff.added if {case.outcome for case in now.of(test)} == {"passed"})
    return Lookup(passing, lambda test: [(_gaps(diff)[test], name) for name in calls_in(test)])


def _tried(ruling: Decision, heir: TestDefinition, base: ScratchRun, diff: SuiteDiff) -> Decision:
    seen, subject = base.of(heir), ruling.subject
    if not (seen and seen.failure and ruling.seen and ruling.seen.failure and subject.pair):
        return ruling
    if not (
        _meets_old_behaviour(seen.failure, subject.pair.before, heir, diff)
        or _interface_changed(ruling.seen.failure, seen.failure)
    ):
        return ruling
    said = f"gave way to `{heir.title}`, which fails on the base's code"
    suspect = Suspicion("expectation-changed", said, Location(heir.path, heir.line))
    return replace(ruling, suspect=suspect, blocks=subject.is_held)


def _meets_old_behaviour(
    failure: TestCase, old: TestDefinition, heir: TestDefinition, diff: SuiteDiff
) -> bool:
    """The base gave the heir a value or an error that only the old test expected."""
    words = set[str]()
    for assertion in (demand.assertion for demand in diff.assertions_of(old, at_base=True)):
        words |= set(syntax.tokens(assertion.node)) - set(syntax.tokens(assertion.subject))
    expected = (word.strip('"') for word in words - set(heir.tokens) if _EXPECTED.fullmatch(word))
    return any(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", failure.message) for word in expected)


def _interface_changed(old_on_new_code: TestCase, new_on_old_code: TestCase) -> bool:
    """Neither version of the code can even take what the other's test gives it."""
    return all(_WRONG_SHAPE.search(case.message) for case in (old_on_new_code, new_on_old_code))
