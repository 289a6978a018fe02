"""The runs that a suspect calls for, and what they say of each test."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from validate_core.api import Check, Result, Review, TestCase, folder_of, is_within
from validate_plugins.guard.replay.cases import Cases, is_whole_file
from validate_plugins.guard.replay.overlay import Overlay
from validate_plugins.guard.syntax import TestDef, language_of

_RUNS_TESTS = re.compile(r"test|jest|mocha", re.IGNORECASE)
_LANGUAGE_OF_RUNNER = {
    "python": "python",
    "java": "java",
    "dotnet": "csharp",
    "node": "javascript",
    "frontend": "javascript",
}


@dataclass(frozen=True)
class Seen:
    """What one test did in one run."""

    cases: Sequence[TestCase]
    result: Result

    @property
    def failure(self) -> TestCase | None:
        return next((case for case in self.cases if case.failed), None)

    @property
    def ran(self) -> list[TestCase]:
        return [case for case in self.cases if case.failed or case.outcome == "passed"]


class Trial:
    """The checks that run tests, run on one other version of the repository."""

    def __init__(self, results: Sequence[Result], moved: Mapping[str, str] | None = None) -> None:
        self._runs = [(result, Cases([result], moved)) for result in results]
        self.cases = [case for result in results for case in result.tests or ()]
        self.passed = all(result.status == "pass" for result in results)
        #: Something did not load or compile, so tests are missing from it.
        self.is_cut_short = any(map(is_whole_file, self.cases)) or any(
            result.status != "pass" and not result.tests for result in results
        )

    def of(self, test: TestDef) -> Seen | None:
        """A failure in any check counts."""
        seen = [Seen(cases.of(test), result) for result, cases in self._runs if cases.of(test)]
        seen = seen or [each for result, _ in self._runs if (each := _by_output(test, result))]
        return max(seen, key=lambda each: (bool(each.failure), len(each.ran)), default=None)

    def like(self, case: TestCase) -> Seen | None:
        seen = (Seen(cases.like(case), result) for result, cases in self._runs if cases.like(case))
        return next(seen, None)


def run_trial(
    review: Review,
    at: Literal["base", "head"],
    files: Collection[str] | None,
    overlay: Overlay | None = None,
    moved: Mapping[str, str] | None = None,
    names: Sequence[str] = (),
) -> Trial:
    """`files` are the test files that matter, by their paths at the base; None if any may."""
    paths = [(moved or {}).get(path, path) for path in files or ()]
    touched = paths if files is not None else list(overlay or ())
    results = []
    for check in _running_tests(review) if touched else ():
        if review.lab and (mine := [path for path in touched if _concerns(check, path)]):
            only = mine if files is not None else ()
            ran = review.lab.run(check, at=at, files=overlay, only_tests=only, only_names=names)
            results.append(ran)
    return Trial(results, moved)


def _running_tests(review: Review) -> list[Check]:
    """As the base has them. One that could not start now would not start in a copy either."""
    planned = {check.check_id: check for check in review.plan.checks}
    earlier = {c.check_id: c for c in review.base_plan.checks} if review.base_plan else {}
    known = {*planned, *(each.check_id for each in review.plan.left_out)}
    ids = [result.check_id for result in review.results if result.tests is not None]
    ids += [n for n, check in earlier.items() if check.check_class == "tests" and n not in known]
    ids = ids or [r.check_id for r in review.results if _is_plain(planned[r.check_id], r)]
    return [earlier.get(name) or planned[name] for name in ids]


def _is_plain(check: Check, result: Result) -> bool:
    """A command that passed and seems to run tests, but reports none."""
    is_named = check.check_class == "gate" and _RUNS_TESTS.search(check.command or "")
    return result.status == "pass" and (check.check_class == "tests" or bool(is_named))


def _concerns(check: Check, path: str) -> bool:
    language, runs = language_of(path), _LANGUAGE_OF_RUNNER.get(check.runner)
    is_near = is_within(path, check.cwd) or is_within(check.cwd, folder_of(path))
    return is_near and not (language and runs and language != runs)


def _by_output(test: TestDef, result: Result) -> Seen | None:
    """A plain command has only its exit code, and the end of its output."""
    if result.tests is not None or result.status == "error":
        return None
    if result.status == "pass":
        return Seen([TestCase(test.title, "passed")], result)
    lines = (line for fault in result.faults for line in fault.message.split("\n"))
    failing = re.compile(rf"^\W*(FAIL|not ok|✖|●).*(?<!\w){re.escape(test.name)}(?!\w)")
    said = next(filter(failing.search, lines), None)
    return Seen([TestCase(test.title, "failed", message=said.strip())], result) if said else None
