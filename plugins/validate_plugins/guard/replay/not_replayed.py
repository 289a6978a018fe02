"""The rule `not-replayed`: doubted tests for which the replay gave no answer.

A run of the base shows whether there was a test to answer for.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from validate_core.api import GuardContext, Location, syntax
from validate_plugins.guard.replay import unparsed_tests
from validate_plugins.guard.replay.base_tests import BaseTest, BaseTests
from validate_plugins.guard.replay.case_index import function_id, is_load_failure
from validate_plugins.guard.replay.decision import Grounds, GuardDecision
from validate_plugins.guard.replay.runs import ScratchRun, run_tests
from validate_plugins.guard.replay.trigger import Trigger
from validate_plugins.guard.suite.suspicions import Suspicion, removed_subject

RULE = "not-replayed"
_PURPOSE = "the base, to see which of the tests with no replay ran there"


def decide(
    context: GuardContext, tests: BaseTests, trigger: Trigger, replays: Sequence[ScratchRun]
) -> Iterator[GuardDecision]:
    if not replays[0].results or _failed_without_tests(context):
        return
    yield from _doubted_tests(context, tests, replays)
    if trigger.all_tests and all(replay.is_incomplete for replay in replays):
        yield from _all_other_tests(context, tests, replays)


def block(
    test: BaseTest, description: str, run: ScratchRun, place: Location | None = None
) -> GuardDecision:
    """Return the decision for a test about which `run` gave no answer."""
    why, result = run.why_lacking(test.pair.before.path if test.pair else test.place.path)
    evidence = f"The base's version could not be run, so it is unknown what that hides: {why}"
    suspicion = Suspicion(RULE, description, place or test.place)
    return GuardDecision(test, suspicion, Grounds.NOT_REPLAYED, evidence, failed_check=result)


def _failed_without_tests(context: GuardContext) -> bool:
    """Return whether the tests gave no answer in the work tree either. That has its own finding."""
    return any(
        result.status == "error" or (result.status == "fail" and not result.tests)
        for result in context.results
        if result.check_class == "tests"
    )


def _doubted_tests(
    context: GuardContext, tests: BaseTests, replays: Sequence[ScratchRun]
) -> Iterator[GuardDecision]:
    doubted = [
        (test, test.pair.before)
        for test in tests.in_changed_files
        if test.pair and not tests.observation(test.pair, replays) and _is_doubted(test, tests)
    ]
    # Safe: a replay that passed ran all that it found, so these are no tests to their runner.
    if not doubted or replays[0].passed:
        return
    files = {before.path for _, before in doubted}
    base = run_tests(context, _PURPOSE, at="base", files=files)
    if base.has_no_tests:
        # Kept to files that it never runs, a tool fails just as it does in a broken copy.
        base = run_tests(context, _PURPOSE, at="base", files=None, concerning=files)
    for test, before in doubted:
        seen = base.of(before)
        may_have_run = bool(seen.ran) if seen else base.may_lack(before.path)
        # Safe: a test that a sound run of the base skips, or never finds, hid nothing.
        if may_have_run:
            hiding = test.hiding_suspicions
            yield block(test, hiding[0].description if hiding else "no longer runs", replays[-1])


def _is_doubted(test: BaseTest, tests: BaseTests) -> bool:
    if test.fails:
        return False
    if test.pair and test.is_deleted:
        return removed_subject(test.pair.before, tests.diff) is None
    if test.cases:
        return bool(test.hiding_suspicions)
    if tests.may_be_absent(test):
        return False
    return bool(tests.current.in_file(test.place.path) or test.hiding_suspicions)


def _all_other_tests(
    context: GuardContext, tests: BaseTests, replays: Sequence[ScratchRun]
) -> Iterator[GuardDecision]:
    """Look for any lost test, since settings, fixtures or tests that can't be parsed changed."""
    diff, change, replay = tests.diff, context.change, replays[-1]
    paths = [file.path for file in diff.files_with_test_code] + [
        edit.path for edit in diff.settings
    ]
    cause = diff.settings[0].place if diff.settings else Location(paths[0])
    base = run_tests(context, _PURPOSE, at="base", files=None, concerning=paths)
    for test in _lost_tests(tests, base, replays):
        yield block(test, "no longer runs", replay, cause)
    for path in filter(base.may_lack, change.base_tree.files):
        if syntax.can_parse(path) and diff.is_test_side(path) and path not in change.paths:
            for test in map(tests.of, diff.pairs_in(path)):
                if not (test.cases or tests.may_be_absent(test)):
                    yield block(test, "has no result in this run", replay, cause)
    for file in diff.unparsed_files:
        if base.may_lack(file.old_path or "") and unparsed_tests.lost_lines(file, change):
            yield block(unparsed_tests.as_test(file), "was cut or rewritten", replay)
    yield from unparsed_tests.deleted_tests(diff, replay)


def _lost_tests(
    tests: BaseTests, base: ScratchRun, replays: Sequence[ScratchRun]
) -> Iterator[BaseTest]:
    """Yield the tests that run at the base, and neither now nor in a replay."""
    answered = {function_id(case) for replay in replays for case in replay.cases}
    for pair in tests.diff.pairs:
        if seen := base.of(pair.before):
            answered.update(case.id for case in seen.cases)
    without_subject = unparsed_tests.tests_of_removed_names(tests.diff, base, replays[-1])
    for case in base.cases:
        if case.id in answered or function_id(case) in answered or is_load_failure(case):
            continue
        answered.add(function_id(case))
        test = tests.of_replayed_case(case, base)
        is_lost = case.outcome != "skipped" and not (test.cases or tests.may_be_absent(test))
        # Safe: it went along with what it tested.
        if is_lost and unparsed_tests.function_name(case) not in without_subject:
            yield test
