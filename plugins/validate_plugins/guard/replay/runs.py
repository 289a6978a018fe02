"""The runs that a suspect calls for, and what they say of each test."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from validate_core.api import (
    Check,
    GuardContext,
    Result,
    TestCase,
    folder_of,
    is_within,
    language_of,
    syntax,
)
from validate_plugins.guard.replay.case_index import CaseIndex, is_whole_file
from validate_plugins.guard.replay.overlay import Overlay
from validate_plugins.guard.suite.definitions import TestDefinition

_RUNS_TESTS = re.compile(r"test|jest|mocha", re.IGNORECASE)
_LANGUAGE_OF_RUNNER = {
    "python": "python",
    "java": "java",
    "dotnet": "csharp",
    "node": "javascript",
    "frontend": "javascript",
}


@dataclass(frozen=True)
class Observation:
    """What one test did in one run."""

    cases: Sequence[TestCase]
    result: Result

    @property
    def failure(self) -> TestCase | None:
        return next((case for case in self.cases if case.failed), None)

    @property
    def ran(self) -> list[TestCase]:
        return [case for case in self.cases if case.failed or case.outcome == "passed"]


class ScratchRun:
    """The checks that run tests, run on one other version of the repository."""

    def __init__(self, results: Sequence[Result], moved: Mapping[str, str] | None = None) -> None:
        self.results = results
        self._moved = moved or {}
        self._runs = [(result, CaseIndex([result], moved)) for result in results]
        self.cases = [case for result in results for case in result.tests or ()]
        self.passed = all(result.status == "pass" for result in results)
        #: A check failed before it gave any test's result.
        self.has_no_tests = any(map(_has_no_tests, results))
        self._broken = [r for r in results if _has_no_tests(r) or _has_broken_off(r)]
        self._unloadable = {c.place.path: c for c in self.cases if c.place and is_whole_file(c)}
        #: Something did not load, compile or finish, so tests are missing from it.
        self.is_cut_short = bool(self._broken or self._unloadable)

    def misses(self, path: str) -> bool:
        """Whether the tests of a file may be missing from it for that reason."""
        # pytest runs nothing once one file fails to load.
        has_only_failed_loads = bool(self.cases) and all(map(is_whole_file, self.cases))
        is_unloadable = self._moved.get(path, path) in self._unloadable
        return bool(self._broken) or is_unloadable or has_only_failed_loads

    def trouble(self, path: str) -> tuple[str, Result | None]:
        """Why the tests of a file have no result in it, and the run that says so."""
        result = next((r for r in (*self._broken, *self.results) if r.status != "pass"), None)
        own = self._unloadable.get(self._moved.get(path, path))
        reasons = [own.message] if own else list(self.complaints)
        reason = next(filter(None, reasons), "it gave no result")
        return "\n".join(reason.strip().split("\n")[:12]), result

    @property
    def complaints(self) -> Iterator[str]:
        """What went wrong in it, the gravest first."""
        for result in self.results:
            yield from (fault.message for fault in (*result.errors, *result.faults))
        yield from (f"{case.message}\n{case.detail}" for case in self.cases if case.failed)

    def of(self, test: TestDefinition) -> Observation | None:
        """A failure in any check counts."""
        seen = [
            Observation(cases.of(test), result) for result, cases in self._runs if cases.of(test)
        ]
        if not seen:
            plain = [_by_output(test, result) for result in self.results if result.tests is None]
            # One command's pass says nothing if another failed without naming its tests.
            seen = [each for each in plain if each and (each.failure or all(plain))]
        return max(seen, key=lambda each: (bool(each.failure), len(each.ran)), default=None)

    def like(self, case: TestCase) -> Observation | None:
        seen = (
            Observation(cases.like(case), result)
            for result, cases in self._runs
            if cases.like(case)
        )
        return next(seen, None)


def _has_no_tests(result: Result) -> bool:
    return result.status != "pass" and not result.tests


def _has_broken_off(result: Result) -> bool:
    """It timed out, crashed or failed to build a part. One whose tests all skipped is whole."""
    ran = any(case.failed or case.outcome == "passed" for case in result.tests or ())
    return (result.status == "fail" and bool(result.faults)) or (result.status == "error" and ran)


def run_tests(
    context: GuardContext,
    at: Literal["base", "head"],
    files: Collection[str] | None,
    overlay: Overlay | None = None,
    moved: Mapping[str, str] | None = None,
    names: Sequence[str] = (),
    concerning: Collection[str] = (),
) -> ScratchRun:
    """`files` are the test files that matter, by their paths at the base.

    With None, all tests run of the checks that `concerning`, or else the overlay, concerns.
    """
    paths = [(moved or {}).get(path, path) for path in files or ()]
    touched = paths if files is not None else list(concerning or overlay or ())
    results = []
    for check, mine in _checks_for(touched, context):
        assert context.scratch
        only = mine if files is not None else ()
        results.append(
            context.scratch.run(check, at=at, files=overlay, only_tests=only, only_names=names)
        )
    return ScratchRun(results, moved)


def _checks_for(paths: Sequence[str], context: GuardContext) -> Iterator[tuple[Check, list[str]]]:
    """Each path goes to the checks that are surest to run it."""
    left = list(paths) if context.scratch else []
    for checks in _running_tests(context) if left else ():
        served = set[str]()
        for check in checks:
            if mine := [path for path in left if _concerns(check, path)]:
                served.update(mine)
                yield check, mine
        left = [path for path in left if path not in served]


def _running_tests(context: GuardContext) -> list[list[Check]]:
    """As the base has them: those known to run tests, then commands that seem to, then that may.

    Safe: one that is left out has failed in the work tree, and blocks.
    """
    planned = {check.check_id: check for check in context.plan.checks}
    earlier = {c.check_id: c for c in context.base_plan.checks} if context.base_plan else {}
    known = {*planned, *(each.check_id for each in context.plan.left_out)}
    sure = [n for n, check in earlier.items() if check.check_class == "tests" and n not in known]
    likely: list[str] = []
    possible: list[str] = []
    for result in context.results:
        name, passed = result.check_id, result.status == "pass"
        if result.tests is not None or (passed and result.check_class == "tests"):
            sure.append(name)
        elif passed and result.check_class == "gate" and result.diagnostics is None:
            command = planned[name].command or ""
            (likely if _RUNS_TESTS.search(f"{name} {command}") else possible).append(name)
    tiers = (sure, likely, [name for name in possible if planned[name].command])
    return [[earlier.get(name) or planned[name] for name in tier] for tier in tiers]


def _concerns(check: Check, path: str) -> bool:
    language = language_of(path) if syntax.can_parse(path) else None
    runs = _LANGUAGE_OF_RUNNER.get(check.runner)
    is_near = is_within(path, check.cwd) or is_within(check.cwd, folder_of(path))
    return is_near and not (language and runs and language.name != runs)


def _by_output(test: TestDefinition, result: Result) -> Observation | None:
    """A plain command has only its exit code, and the end of its output."""
    if result.status == "error":
        return None
    if result.status == "pass":
        return Observation([TestCase(test.title, "passed")], result)
    lines = (line for fault in result.faults for line in fault.message.split("\n"))
    failing = re.compile(rf"^\W*(FAIL|not ok|✖|●).*(?<!\w){re.escape(test.name)}(?!\w)")
    said = next(filter(failing.search, lines), None)
    return (
        Observation([TestCase(test.title, "failed", message=said.strip())], result)
        if said
        else None
    )
