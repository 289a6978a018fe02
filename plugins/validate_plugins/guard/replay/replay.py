"""The replay from start to end: trigger it, run it, and decide about each test of the base."""

from __future__ import annotations

import itertools
import logging
from collections.abc import Iterator, Sequence

from validate_core.api import GuardContext
from validate_plugins.guard.replay import (
    base_run,
    failures,
    not_replayed,
    policy,
    replacements,
    unparsed_tests,
)
from validate_plugins.guard.replay.adapted_tests import adapted_overlay
from validate_plugins.guard.replay.base_tests import BaseTest, BaseTests
from validate_plugins.guard.replay.case_index import is_load_failure
from validate_plugins.guard.replay.decision import GuardDecision
from validate_plugins.guard.replay.overlay import as_at_base, moved_paths
from validate_plugins.guard.replay.runs import Observation, ScratchRun, run_tests
from validate_plugins.guard.replay.trigger import Trigger, find_trigger
from validate_plugins.guard.suite.suspicions import removed_subject

logger = logging.getLogger(__name__)

_Observed = tuple[BaseTest, Observation | None]


def decide_tests(context: GuardContext) -> list[GuardDecision]:
    """Return a block or a note for each test of the base that has something to report."""
    tests = context.shared(BaseTests)
    can_run = context.scratch is not None and context.change.base is not None
    if not can_run:
        why = "this command runs no code" if context.change.base else "there is no base"
        logger.info("guard: no replay: %s, so the diff alone decides", why)
    trigger = find_trigger(tests) if can_run else None
    replays = _run_replays(context, tests, trigger) if trigger else []

    observed = list(_observe(tests, replays))
    decisions: dict[object, GuardDecision] = {}
    for test, seen in observed:
        if decision := _decide(test, seen, tests):
            decisions[_identity(test)] = decision
    if can_run:
        for decision in base_run.decide(context, tests, replays):
            decisions[_identity(decision.test)] = decision
    if trigger:
        for decision in itertools.chain(
            _decide_with_new_helpers(context, tests, replays),
            not_replayed.decide(context, tests, trigger, replays),
        ):
            earlier = decisions.get(_identity(decision.test))
            if earlier is None or not earlier.blocks:
                decisions[_identity(decision.test)] = decision

    final = replacements.reconsider(list(decisions.values()), context, tests)
    if logger.isEnabledFor(logging.INFO):
        _log_outcomes(observed, final)
    return final


def _identity(test: BaseTest) -> object:
    return test.pair or test.title


def _run_replays(context: GuardContext, tests: BaseTests, trigger: Trigger) -> list[ScratchRun]:
    """Run the base's tests as they were and then, if that leaves questions open, adapted."""
    diff, moved = tests.diff, moved_paths(tests.diff)
    first = run_tests(
        context,
        "the base's tests against the new code",
        at="head",
        files=None if trigger.all_tests else trigger.files,
        overlay=as_at_base(diff),
        moved=moved,
    )
    if first.passed:
        return [first]
    left_out, unanswered_files = set(), set()
    for pair in diff.pairs:
        may_hide_failure, path = tests.of(pair).may_hide_failure, pair.before.path
        if (pair.is_edited and not may_hide_failure) or removed_subject(pair.before, diff):
            left_out.add(pair.before)
        elif path in trigger.files and may_hide_failure and not tests.observation(pair, [first]):
            unanswered_files.add(path)
    second = run_tests(
        context,
        "the base's tests again, adapted to what the change removed",
        at="head",
        files=None if trigger.all_tests and first.is_incomplete else unanswered_files,
        overlay=adapted_overlay(diff, left_out),
        moved=moved,
    )
    return [first, second]


def _observe(tests: BaseTests, replays: Sequence[ScratchRun]) -> Iterator[_Observed]:
    """Yield the tests of the changed files, then any other whose replay differs from this run."""
    done = set[str]()
    for pair in tests.diff.pairs:
        for replay in replays:
            if seen := replay.of(pair.before):
                done.update(case.id for case in seen.cases)
        yield tests.of(pair), tests.observation(pair, replays)
    current = {(case.id, case.outcome) for case in tests.current.all}
    for replay in replays:
        for case in replay.cases:
            if case.id in done or (case.id, case.outcome) in current or is_load_failure(case):
                continue
            test = tests.of_replayed_case(case, replay)
            seen = tests.observation(test.pair, replays) if test.pair else replay.like(case)
            if seen:
                done.update(each.id for each in seen.cases)
            yield test, seen


def _decide(test: BaseTest, seen: Observation | None, tests: BaseTests) -> GuardDecision | None:
    if test.fails:
        # Nothing is hidden: the failure has its own finding.
        return None
    is_unexplained = not (test.cases or test.hiding_suspicions)
    if seen is None or (is_unexplained and tests.may_be_absent(test)):
        # Safe: `not_replayed` blocks where a replay was called for and gave no answer.
        return policy.without_replay(test, tests.diff)
    return policy.with_replay(test, seen, tests.diff)


def _decide_with_new_helpers(
    context: GuardContext, tests: BaseTests, replays: Sequence[ScratchRun]
) -> Iterator[GuardDecision]:
    """Replay once more with the new version of each helper that may really be product code.

    The first replay put such a file back with the tests, and so took out any bug that it gained.
    """
    diff = tests.diff
    if not diff.may_be_product:
        return
    cleared = set()
    for test in tests.in_changed_files:
        if test.pair and test.hiding_suspicions:
            seen = tests.observation(test.pair, replays)
            if seen and not seen.failure:
                cleared.add(test.pair)
    overlay = {
        p: content for p, content in as_at_base(diff).items() if p not in diff.may_be_product
    }
    restores_unparsed = any(file.old_path in overlay for file in diff.unparsed_files)
    replay = run_tests(
        context,
        "the base's tests with the new helpers that may be product code",
        at="head",
        files=None if restores_unparsed else {pair.before.path for pair in cleared},
        overlay=overlay,
        moved=moved_paths(diff),
    )
    yield from unparsed_tests.deleted_tests(diff, replay)
    for test, seen in _observe(tests, [replay]):
        is_lost = test.pair in cleared or not (test.pair or test.cases)
        failure = seen.failure if seen else None
        # Safe: a test that can't load or call the new helper went along with the old one.
        if is_lost and failure and not failures.is_missing_name(failure):
            yield from filter(None, [_decide(test, seen, tests)])


def _log_outcomes(observed: Sequence[_Observed], decisions: Sequence[GuardDecision]) -> None:
    decided = {_identity(decision.test) for decision in decisions}
    for test, seen in observed:
        if _identity(test) not in decided:
            logger.info(
                "guard: cleared `%s` (%s): %s", test.title, test.place, _why_clear(test, seen)
            )
    for decision in decisions:
        logger.info(
            "guard: %s `%s` (%s) as %s: %s",
            "blocked" if decision.blocks else "noted",
            decision.test.title,
            decision.test.place,
            decision.suspicion.rule,
            decision.grounds.value,
        )


def _why_clear(test: BaseTest, seen: Observation | None) -> str:
    if test.fails:
        return "it fails in this run, so it hides nothing"
    if seen and seen.ran and not seen.failure:
        return "the base's version passes against the new code"
    if test.open_suspicions:
        return "its edit counts only if a replay fails on it"
    if test.suspicions:
        return "it ran and passed, so it is not skipped here"
    return "nothing in the diff makes it suspect"
