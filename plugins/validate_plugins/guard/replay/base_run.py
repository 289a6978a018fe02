"""What only a run of the base can show: that the new code makes a test skip, or makes it flaky."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from validate_core.api import GuardContext, syntax
from validate_plugins.guard.language_queries import replay_queries
from validate_plugins.guard.replay import not_replayed, policy
from validate_plugins.guard.replay.base_tests import BaseTest, BaseTests
from validate_plugins.guard.replay.case_index import function_id
from validate_plugins.guard.replay.decision import Grounds, GuardDecision
from validate_plugins.guard.replay.runs import Observation, ScratchRun, run_tests
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.marks import marks_of
from validate_plugins.guard.suite.suspicions import Suspicion
from validate_plugins.guard.suite.test_command import enabled_switches

_MACHINE_CONDITION = re.compile(r"(?i)platform|version|\bwin|\bos\b|\benv|which")


def decide(
    context: GuardContext, tests: BaseTests, replays: Sequence[ScratchRun]
) -> Iterator[GuardDecision]:
    diff = tests.diff
    doubted = [test for test in _skipped_or_flaky(tests) if _is_doubted(test, replays, diff)]
    files = {diff.change.old_path(test.place.path) or "" for test in doubted}
    names = sorted(set(map(_name_at_base, doubted)))
    purpose = "the base, to see whether the skipped or flaky tests were so there"
    base = run_tests(context, purpose, at="base", files=files, names=names)
    for test in doubted:
        seen = _observation(base, test)
        if seen is None and _could_not_run(base, test):
            state = "is flaky" if _is_flaky(test) else "is skipped"
            yield not_replayed.block(test, f"{state}, perhaps because of this change", base)
        # Safe: it is skipped at the base too, or the base doesn't have it.
        if seen is None or not seen.ran:
            continue
        if stopped := policy.stopped_running(test, seen, diff):
            evidence = "It runs at the base, and the base's version is skipped with the new code."
            yield GuardDecision(test, stopped, Grounds.STOPPED_BY_PRODUCT, evidence, seen)
        elif seen.failure is None and (retry := _new_retry(test, diff)):
            evidence = "It now passes only when run again. At the base it passes the first time."
            yield GuardDecision(test, retry, Grounds.NEWLY_FLAKY, evidence, seen)


def _skipped_or_flaky(tests: BaseTests) -> Iterator[BaseTest]:
    cases = (case for case in tests.current.all if case.outcome == "skipped" or case.flaky)
    one_for_each_test = {function_id(case): case for case in cases}.values()
    return filter(None, map(tests.of_current_case, one_for_each_test))


def _name_at_base(test: BaseTest) -> str:
    name = test.pair.before.name if test.pair else test.name
    return name.partition("[")[0]


def _is_flaky(test: BaseTest) -> bool:
    return any(case.flaky for case in test.cases)


def _observation(run: ScratchRun, test: BaseTest) -> Observation | None:
    return run.of(test.pair.before) if test.pair else run.like(test.cases[0])


def _could_not_run(base: ScratchRun, test: BaseTest) -> bool:
    """Return whether the run broke, rather than merely found no test of that name."""
    found_no_tests = all(result.tests == () and not result.faults for result in base.results)
    return base.may_lack(test.place.path) and not found_no_tests


def _is_doubted(test: BaseTest, replays: Sequence[ScratchRun], diff: SuiteDiff) -> bool:
    if _is_flaky(test):
        return _new_retry(test, diff) is not None
    if not diff.product.is_changed:
        return False
    for replay in replays:
        seen = _observation(replay, test)
        if seen and len(seen.ran) == len(seen.cases):
            return False
    return not (test.pair and _skips_whatever_the_product_does(test.pair.before))


def _skips_whatever_the_product_does(test: syntax.TestDefinition) -> bool:
    """Return whether a test has a skip with no condition, or with one about the machine."""
    conditions = replay_queries(test.source.language).machine_conditions
    for mark in marks_of(test):
        if mark.kind != "skip":
            continue
        if mark.always:
            return True
        code = syntax.text(mark.node)
        if _MACHINE_CONDITION.search(code) or re.search(conditions, code):
            return True
    return False


def _new_retry(test: BaseTest, diff: SuiteDiff) -> Suspicion | None:
    """Return the retry that the change gave a test, in its source or in the settings."""
    suspicions = list(test.suspicions)
    for edit in diff.settings:
        for rule, switch, _ in enabled_switches(edit):
            description = f"is now tried again when it fails: {switch}"
            suspicions.append(Suspicion(rule, description, edit.place))
    return next((each for each in suspicions if each.rule == "retries-added"), None)
