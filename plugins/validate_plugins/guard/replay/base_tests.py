"""The base's tests, each with what is suspected of it and with its results in this run."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass

from validate_core.api import GuardContext, Location, Result, TestCase
from validate_plugins.guard.lookup import Lookup
from validate_plugins.guard.replay.case_index import CaseIndex, function_id, is_load_failure
from validate_plugins.guard.replay.failures import is_inconclusive
from validate_plugins.guard.replay.runs import Observation, ScratchRun
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.last_report import was_named
from validate_plugins.guard.suite.matching import TestPair
from validate_plugins.guard.suite.suspicions import Suspicion, suspicions_about

_NOT_RUNNING_RULES = ("test-skipped", "test-deselected")


@dataclass(frozen=True)
class BaseTest:
    """One test that the base has."""

    title: str
    name: str
    #: Where it is now or, if it is deleted, where it was.
    place: Location
    #: Its source on both sides. None where only its results are known.
    pair: TestPair | None = None
    suspicions: Sequence[Suspicion] = ()
    #: Its results in this run.
    cases: Sequence[TestCase] = ()
    #: The guard is strict and the last report named this test, so any change to it blocks.
    is_locked: bool = False

    @property
    def passes(self) -> bool:
        return bool(self.cases) and all(case.outcome == "passed" for case in self.cases)

    @property
    def fails(self) -> bool:
        return any(case.failed for case in self.cases)

    @property
    def is_deleted(self) -> bool:
        return self.pair is not None and self.pair.after is None

    @property
    def open_suspicions(self) -> list[Suspicion]:
        """Those that this run has not disproved: a test that passes was not skipped."""
        if not self.passes:
            return list(self.suspicions)
        return [each for each in self.suspicions if each.rule not in _NOT_RUNNING_RULES]

    @property
    def hiding_suspicions(self) -> list[Suspicion]:
        """The open suspicions of an edit that may hide a failure."""
        return [each for each in self.open_suspicions if each.may_hide_failure]

    @property
    def may_hide_failure(self) -> bool:
        return not self.passes or bool(self.hiding_suspicions)


class BaseTests:
    """Finds the BaseTest for a test's source or for a result. Get it with `context.shared`."""

    def __init__(self, context: GuardContext) -> None:
        self._context = context
        self._by_pair: dict[TestPair, BaseTest] = {}
        self._pairs_by_replayed_id = functools.cache(self._index_replayed_ids)
        self._pairs_by_current_id = functools.cache(self._index_current_ids)
        self._failed_to_load = functools.cache(self._has_load_failure)
        self.diff = context.shared(SuiteDiff)
        #: The test cases of this run.
        self.current = CaseIndex(context.results)
        self.in_changed_files = [self.of(pair) for pair in self.diff.pairs]

    def of(self, pair: TestPair) -> BaseTest:
        if pair not in self._by_pair:
            before, latest = pair.before, pair.after or pair.before
            self._by_pair[pair] = BaseTest(
                before.title,
                latest.name,
                Location(latest.path, latest.line),
                pair,
                suspicions_about(pair, self.diff),
                self.current.of(pair.after) if pair.after else (),
                self._is_locked(before.name, before.path),
            )
        return self._by_pair[pair]

    def of_replayed_case(self, case: TestCase, run: ScratchRun) -> BaseTest:
        """Return the test that gave a case in a scratch run."""
        if case.place:
            for pair in self._pairs_by_replayed_id(case.place.path, run).holding(case.id):
                return self.of(pair)
        return self._without_source(case)

    def of_current_case(self, case: TestCase) -> BaseTest | None:
        """Return the test that gave a case in this run, or None if the base can't have had it."""
        path = self.diff.change.old_path(case.place.path) if case.place else None
        if path is None or case.id in self._new_ids:
            return None
        pairs = self._pairs_by_current_id(path).holding(case.id)
        return self.of(pairs[0]) if pairs else self._without_source(case)

    def observation(self, pair: TestPair, replays: Sequence[ScratchRun]) -> Observation | None:
        """Return what the base's version did in the first replay that is conclusive about it."""
        for replay in replays:
            seen = replay.of(pair.before)
            if seen and not (seen.failure and is_inconclusive(seen.failure, pair, self.diff)):
                return seen
        return None

    def may_be_absent(self, test: BaseTest) -> bool:
        """Return whether this run can lack the test's result although nothing deselects it."""
        return self._failed_to_load(test.place.path) or any(map(_is_partial, self._context.results))

    def _has_load_failure(self, path: str) -> bool:
        return any(map(is_load_failure, self.current.in_file(path)))

    @functools.cached_property
    def _new_ids(self) -> frozenset[str]:
        return frozenset(case.id for test in self.diff.added for case in self.current.of(test))

    def _index_replayed_ids(self, path: str, run: ScratchRun) -> Lookup[TestPair]:
        def ids(pair: TestPair) -> list[str]:
            seen = run.of(pair.before)
            return [case.id for case in seen.cases] if seen else []

        return Lookup(self.diff.pairs_in(path), ids)

    def _index_current_ids(self, path: str) -> Lookup[TestPair]:
        def ids(pair: TestPair) -> list[str]:
            return [case.id for case in self.current.of(pair.after)] if pair.after else []

        return Lookup(self.diff.pairs_in(path), ids)

    def _without_source(self, case: TestCase) -> BaseTest:
        place = case.place or next(reversed(case.frames), Location("."))
        return BaseTest(
            function_id(case),
            case.name,
            place,
            cases=self.current.like(case),
            is_locked=self._is_locked(case.name, place.path),
        )

    def _is_locked(self, name: str, path: str) -> bool:
        context = self._context
        return bool(context.previous) and context.strict and was_named(name, path, context)


def _is_partial(result: Result) -> bool:
    """Return whether a check of tests ran only some of them, or failed before its report."""
    if result.check_class != "tests" or result.tests == ():
        return False
    failed_early = result.status != "pass" and not result.tests
    return failed_early or bool(result.measures.get("tests_left_out"))
