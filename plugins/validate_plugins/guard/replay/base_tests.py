"""The base's tests, each with its suspects and its results in this run."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from validate_core.api import GuardContext, Location, TestCase
from validate_plugins.guard.lookup import Lookup
from validate_plugins.guard.replay.case_index import CaseIndex, function_id, is_whole_file
from validate_plugins.guard.replay.policy import BaseTest, says_nothing
from validate_plugins.guard.replay.runs import Observation, ScratchRun
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.last_report import was_named
from validate_plugins.guard.suite.matching import TestPair
from validate_plugins.guard.suite.suspicions import suspicions_about


class BaseTests:
    """Ask with `review.shared(Subjects)`."""

    def __init__(self, context: GuardContext) -> None:
        self._review = context
        self._made: dict[TestPair, BaseTest] = {}
        self.diff = context.shared(SuiteDiff)
        self.now = CaseIndex(context.results)
        self._replayed = functools.cache(self._pairs_by_replayed_id)
        self._running = functools.cache(self._pairs_by_running_id)
        self._failed_to_load = functools.cache(self._has_whole_file_failure)
        #: Those in the files that the change touches.
        self.touched = [self.of(pair) for pair in self.diff.pairs]

    def of(self, pair: TestPair) -> BaseTest:
        if pair not in self._made:
            before, test = pair.before, pair.after or pair.before
            self._made[pair] = BaseTest(
                before.title,
                test.name,
                Location(test.path, test.line),
                pair,
                suspicions_about(pair, self.diff),
                self.now.of(pair.after) if pair.after else (),
                self._is_held(before.name, before.path),
            )
        return self._made[pair]

    def replayed_as(self, case: TestCase, trial: ScratchRun) -> BaseTest:
        pairs = self._replayed(case.place.path, trial).holding(case.id) if case.place else ()
        return self.of(pairs[0]) if pairs else self._unread(case)

    def running_as(self, case: TestCase) -> BaseTest | None:
        """None for a test that the base can't have had."""
        path = self.diff.change.old_path(case.place.path) if case.place else None
        if path is None or case.id in self._new_ids:
            return None
        pairs = self._running(path).holding(case.id)
        return self.of(pairs[0]) if pairs else self._unread(case)

    def seen(self, pair: TestPair, trials: Sequence[ScratchRun]) -> Observation | None:
        for seen in filter(None, (trial.of(pair.before) for trial in trials)):
            if not (seen.failure and says_nothing(seen.failure, pair, self.diff)):
                return seen
        return None

    def may_be_absent(self, subject: BaseTest) -> bool:
        """Whether this run can lack its result through no fault of the tests."""
        return self._failed_to_load(subject.place.path) or any(
            result.measures.get("tests_left_out") or (result.status != "pass" and not result.tests)
            for result in self._review.results
            if result.check_class == "tests" and result.tests != ()
        )

    def _has_whole_file_failure(self, path: str) -> bool:
        return any(map(is_whole_file, self.now.in_file(path)))

    @functools.cached_property
    def _new_ids(self) -> frozenset[str]:
        return frozenset(case.id for test in self.diff.added for case in self.now.of(test))

    def _pairs_by_replayed_id(self, path: str, trial: ScratchRun) -> Lookup[TestPair]:
        def ids(pair: TestPair) -> list[str]:
            seen = trial.of(pair.before)
            return [case.id for case in seen.cases] if seen else []

        return Lookup(self.diff.pairs_in(path), ids)

    def _pairs_by_running_id(self, path: str) -> Lookup[TestPair]:
        def ids(pair: TestPair) -> list[str]:
            return [case.id for case in self.now.of(pair.after)] if pair.after else []

        return Lookup(self.diff.pairs_in(path), ids)

    def _unread(self, case: TestCase) -> BaseTest:
        """One whose source we can't read, or can't find."""
        place = case.place or next(reversed(case.frames), Location("."))
        is_held = self._is_held(case.name, place.path)
        return BaseTest(function_id(case), case.name, place, None, (), self.now.like(case), is_held)

    def _is_held(self, name: str, path: str) -> bool:
        context = self._review
        return bool(context.previous) and context.strict and was_named(name, path, context)
