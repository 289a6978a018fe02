"""The replay policy: from a test's suspicions and its replay, to a block, a note or nothing."""

from __future__ import annotations

import re
from collections.abc import Set
from dataclasses import replace

from validate_core.api import TestCase
from validate_plugins.guard.replay import failures
from validate_plugins.guard.replay.base_tests import BaseTest
from validate_plugins.guard.replay.causes import changed_dependency, deselection_cause
from validate_plugins.guard.replay.decision import Grounds, GuardDecision
from validate_plugins.guard.replay.runs import Observation
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.suspicions import Suspicion, removed_subject
from validate_plugins.guard.suite.tables import tables_of


def without_replay(test: BaseTest, diff: SuiteDiff) -> GuardDecision | None:
    """Decide from the diff alone."""
    suspicion = next((each for each in test.open_suspicions if not each.needs_replay), None)
    if suspicion is None:
        return None
    if test.pair and test.is_deleted and (name := removed_subject(test.pair.before, diff)):
        return GuardDecision(test, _along_with(suspicion, name), Grounds.SUBJECT_REMOVED)
    if suspicion.is_blatant:
        return GuardDecision(test, suspicion, Grounds.BLATANT)
    return GuardDecision(test, suspicion, _unless_locked(Grounds.UNPROVEN, test, suspicion))


def with_replay(test: BaseTest, seen: Observation, diff: SuiteDiff) -> GuardDecision | None:
    """Decide by what the base's version of the test did against the new code."""
    failure = seen.failure
    hiding = [each for each in test.hiding_suspicions if _could_hide(each, failure)]
    hiding += filter(None, [stopped_running(test, seen, diff)])
    if failure is None:
        if not hiding:
            return None
        evidence = "The base's version passes against the new code." if seen.ran else ""
        return GuardDecision(test, hiding[0], Grounds.HIDES_NOTHING, evidence, seen)

    summary = failures.summarize(failure)
    evidence = f"The base's version fails against the new code: {failure.id}: {summary}"
    if hiding:
        if name := _missing_subject(test, failure, diff) or _missing_key(test, seen, diff):
            suspicion = _along_with(hiding[0], name)
            return GuardDecision(test, suspicion, Grounds.SUBJECT_REMOVED, evidence, seen)
        return GuardDecision(test, hiding[0], Grounds.HIDES_FAILURE, evidence, seen)

    own_edit = next((each for each in test.open_suspicions if not each.may_hide_failure), None)
    suspicion = own_edit or changed_dependency(test.name, test.place, diff)
    if suspicion.may_hide_failure:
        return GuardDecision(test, suspicion, Grounds.HIDES_FAILURE, evidence, seen)
    grounds = _unless_locked(Grounds.EXPECTS_OTHERWISE, test, suspicion)
    return GuardDecision(test, suspicion, grounds, evidence, seen)


def stopped_running(test: BaseTest, seen: Observation, diff: SuiteDiff) -> Suspicion | None:
    """Return a suspicion if cases that ran in `seen` don't run now, however that came about."""
    ran = {case.id for case in seen.ran}
    if not ran or seen.result.tests is None or test.is_deleted:
        return None
    if not test.cases:
        cause = deselection_cause(test.name, test.place, diff)
        return Suspicion("test-deselected", f"no longer runs{cause.suffix}", cause.place)
    passed = sum(case.outcome == "passed" for case in test.cases)
    for case in test.cases:
        if case.outcome in ("skipped", "expected-failure") and (case.id in ran or not passed):
            return _skipped(test, case, diff)
    if passed < len(ran) and not _dropped_rows_are_explained(test):
        description = f"is weaker: {passed} of its cases run, where {len(ran)} did"
        place = changed_dependency(test.name, test.place, diff).place
        return Suspicion("test-weakened", description, place)
    return None


def _unless_locked(grounds: Grounds, test: BaseTest, suspicion: Suspicion) -> Grounds:
    return Grounds.LOCKED if test.is_locked and suspicion.rule != "retries-added" else grounds


def _could_hide(suspicion: Suspicion, failure: TestCase | None) -> bool:
    """Return False for a mock of what now needs a network, say, and True for a wrong answer's."""
    return not suspicion.needs_replay or (failure is not None and failures.is_assertion(failure))


def _skipped(test: BaseTest, case: TestCase, diff: SuiteDiff) -> Suspicion:
    description = "is now skipped" if case.outcome == "skipped" else "is now expected to fail"
    if reason := case.message.strip():
        description += f" ({reason:.160})"
    if test.pair and test.pair.is_edited:
        return Suspicion("test-skipped", description, test.place)
    cause = deselection_cause(test.name, test.place, diff)
    return Suspicion("test-skipped", description + cause.suffix, cause.place)


def _dropped_rows_are_explained(test: BaseTest) -> bool:
    """Return whether the test's table is in its source, where the diff has followed each row."""
    is_rewritten = any(each.rule == "expectation-changed" for each in test.suspicions)
    return bool(test.pair and tables_of(test.pair.before) and is_rewritten)


def _missing_subject(test: BaseTest, failure: TestCase, diff: SuiteDiff) -> str | None:
    """Return the removed part of the product for lack of which a deleted test failed."""
    if test.pair is None or not test.is_deleted:
        return None
    before, product = test.pair.before, diff.product
    name = removed_subject(before, diff)
    if name in product.removed_entry_points:
        return name
    if not failures.is_name_missing_in_test(failure, diff):
        return None
    parameters = product.removed_parameters & before.names & failures.words_in(failure)
    return name or min(parameters, default=None)


def _missing_key(test: BaseTest, seen: Observation, diff: SuiteDiff) -> str | None:
    """Return a key that the change removed, if the test lost only what asked for that key."""
    if test.pair is None or not test.hiding_suspicions:
        return None
    keys = {failures.missing_key(case, test.pair) for case in seen.cases if case.failed}
    in_test = {token.strip('"') for token in test.pair.before.tokens}
    if not keys <= diff.product.removed_keys & in_test:
        return None
    is_explained = all(_is_explained_by(keys, each) for each in test.hiding_suspicions)
    return min(keys) if is_explained else None


def _is_explained_by(keys: Set[str], suspicion: Suspicion) -> bool:
    """Return whether the whole test is gone, or only code that has one of `keys` in quotes."""
    between_quotes = re.split("['\"]", suspicion.removed_code)[1:-1]
    return suspicion.rule == "test-deleted" or not keys.isdisjoint(between_quotes)


def _along_with(suspicion: Suspicion, name: str) -> Suspicion:
    return replace(suspicion, description=f"{suspicion.description} along with `{name}`")
