"""Running the tests in a scratch copy, and reading what each test did there."""

from __future__ import annotations

import logging
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from validate_core.api import (
    Check,
    GuardContext,
    Result,
    TestCase,
    folder_of,
    installed_languages,
    is_within,
    language_of,
    syntax,
)
from validate_plugins.guard.language_queries import matches_any_language, patterns_of_all_languages
from validate_plugins.guard.replay.case_index import CaseIndex, is_load_failure
from validate_plugins.guard.replay.overlay import Overlay

logger = logging.getLogger(__name__)

_MAX_REASON_LINES = 12


@dataclass(frozen=True)
class Observation:
    """What one test did in one check of a scratch run."""

    cases: Sequence[TestCase]
    result: Result

    @property
    def failure(self) -> TestCase | None:
        return next((case for case in self.cases if case.failed), None)

    @property
    def ran(self) -> list[TestCase]:
        """The cases that passed or failed."""
        return list(filter(_ran, self.cases))


class ScratchRun:
    """The results of the checks that run tests, on one other version of the repository."""

    def __init__(self, results: Sequence[Result], moved: Mapping[str, str] | None = None) -> None:
        self.results = results
        self.cases = [case for result in results for case in result.tests or ()]
        self.passed = all(result.status == "pass" for result in results)
        #: A check failed before it gave any test's result.
        self.has_no_tests = any(map(_has_no_tests, results))
        self._moved = moved or {}
        self._indexes = [(result, CaseIndex([result], moved)) for result in results]
        self._broken = [each for each in results if _has_no_tests(each) or _was_interrupted(each)]
        self._load_failures = {
            case.place.path: case for case in self.cases if case.place and is_load_failure(case)
        }
        #: Something did not load, compile or finish, so tests are missing from it.
        self.is_incomplete = bool(self._broken or self._load_failures)

    def may_lack(self, path: str) -> bool:
        """Return whether a file's tests may be missing because the run is incomplete."""
        if self._broken or self._moved.get(path, path) in self._load_failures:
            return True
        # Some frameworks run nothing once one file fails to load.
        return bool(self.cases) and all(map(is_load_failure, self.cases))

    def why_lacking(self, path: str) -> tuple[str, Result | None]:
        """Return why a file's tests have no result, and the check's result that says so."""
        result = next((r for r in (*self._broken, *self.results) if r.status != "pass"), None)
        load_failure = self._load_failures.get(self._moved.get(path, path))
        reasons = [load_failure.message] if load_failure else list(self.error_output())
        reason = next(filter(None, reasons), "it gave no result")
        return "\n".join(reason.strip().split("\n")[:_MAX_REASON_LINES]), result

    def error_output(self) -> Iterator[str]:
        """Yield the text of each error, fault and failed test, the gravest first."""
        for result in self.results:
            yield from (fault.message for fault in (*result.errors, *result.faults))
        yield from (f"{case.message}\n{case.detail}" for case in self.cases if case.failed)

    def of(self, test: syntax.TestDefinition) -> Observation | None:
        """Return what a test did. A failure in any check counts."""
        found = []
        for result, index in self._indexes:
            if cases := index.of(test):
                found.append(Observation(cases, result))
        if not found:
            plain = [_from_output(test, result) for result in self.results if result.tests is None]
            # One command's pass says nothing if another failed without naming its tests.
            found = [each for each in plain if each and (each.failure or all(plain))]
        return max(found, key=lambda each: (bool(each.failure), len(each.ran)), default=None)

    def like(self, case: TestCase) -> Observation | None:
        """Return what the test function of `case` did, going by its id alone."""
        for result, index in self._indexes:
            if cases := index.like(case):
                return Observation(cases, result)
        return None


def run_tests(
    context: GuardContext,
    purpose: str,
    *,
    at: Literal["base", "head"],
    files: Collection[str] | None,
    overlay: Overlay | None = None,
    moved: Mapping[str, str] | None = None,
    names: Sequence[str] = (),
    concerning: Collection[str] = (),
) -> ScratchRun:
    """Run the tests in `files`, which are paths at the base. `purpose` is for the log.

    If `files` is None, run all the tests of the checks near `concerning`, or else near the overlay.
    """
    if context.scratch is None:
        return ScratchRun([])
    if files is None:
        paths = list(concerning or overlay or ())
    else:
        paths = [(moved or {}).get(path, path) for path in files]
    results = []
    for check, own_paths in _checks_for(paths, context):
        only = () if files is None else own_paths
        which = ", ".join(sorted(only)) or "all tests"
        logger.info("guard: running %s: the check %s, on %s", purpose, check.check_id, which)
        result = context.scratch.run(check, at=at, files=overlay, only_tests=only, only_names=names)
        logger.info("guard: that run of %s ended as %s", check.check_id, _summary(result))
        results.append(result)
    if paths and not results:
        logger.info("guard: can't run %s: no check runs those tests", purpose)
    return ScratchRun(results, moved)


def failure_marks() -> list[str]:
    """Return patterns for the signs that test programs print before a failed test's name."""
    return patterns_of_all_languages(lambda queries: queries.failure_marks)


def _ran(case: TestCase) -> bool:
    return case.failed or case.outcome == "passed"


def _has_no_tests(result: Result) -> bool:
    return result.status != "pass" and not result.tests


def _was_interrupted(result: Result) -> bool:
    """Return whether a check timed out, crashed or failed to build a part."""
    if result.status == "error":
        # It is also an error if every test was skipped, but that run is complete.
        return any(map(_ran, result.tests or ()))
    return result.status == "fail" and bool(result.faults)


def _summary(result: Result) -> str:
    outcomes = Counter(case.outcome for case in result.tests or ())
    counts = ", ".join(f"{count} {outcome}" for outcome, count in sorted(outcomes.items()))
    return f"{result.status} ({counts or 'no test results'})"


def _checks_for(paths: Sequence[str], context: GuardContext) -> Iterator[tuple[Check, list[str]]]:
    """Yield each check with its share of `paths`. A path goes to those surest to run it."""
    if not paths:
        return
    remaining = list(paths)
    for checks in _test_checks_by_certainty(context):
        served = set()
        for check in checks:
            if own_paths := [path for path in remaining if _may_run(check, path)]:
                served.update(own_paths)
                yield check, own_paths
        remaining = [path for path in remaining if path not in served]


def _test_checks_by_certainty(context: GuardContext) -> list[list[Check]]:
    """Return the checks known to run tests, then those that seem to, then other commands.

    Each is as the base has it. Safe: one that is left out has failed in the work tree, and blocks.
    """
    planned = {check.check_id: check for check in context.plan.checks}
    base_checks = context.base_plan.checks if context.base_plan else ()
    at_base = {check.check_id: check for check in base_checks}
    known = {*planned, *(each.check_id for each in context.plan.left_out)}
    sure = [n for n, check in at_base.items() if check.check_class == "tests" and n not in known]
    likely, possible = [], []
    for result in context.results:
        name, passed = result.check_id, result.status == "pass"
        if result.tests is not None or (passed and result.check_class == "tests"):
            sure.append(name)
        elif passed and result.check_class == "gate" and result.diagnostics is None:
            if _seems_to_run_tests(planned[name]):
                likely.append(name)
            elif planned[name].command:
                possible.append(name)
    tiers = (sure, likely, possible)
    return [[at_base.get(name) or planned[name] for name in tier] for tier in tiers]


def _seems_to_run_tests(check: Check) -> bool:
    text = f"{check.check_id} {check.command or ''}"
    return "test" in text.lower() or matches_any_language(lambda each: each.test_programs, text)


def _may_run(check: Check, path: str) -> bool:
    """Return whether a file is near a check, and not in another language than its runner's."""
    if not (is_within(path, check.cwd) or is_within(check.cwd, folder_of(path))):
        return False
    language = language_of(path)
    if language is None or not syntax.can_parse(path) or check.runner in language.runners:
        return True
    parsed_languages = (each for each in installed_languages().values() if each.grammars)
    return not any(check.runner in other.runners for other in parsed_languages)


def _from_output(test: syntax.TestDefinition, result: Result) -> Observation | None:
    """Return what a test did under a command with no report, by its exit code and its output."""
    if result.status == "error":
        return None
    if result.status == "pass":
        return Observation([TestCase(test.title, "passed")], result)
    marks = "|".join(("FAIL", "not ok", *failure_marks()))
    failing = re.compile(rf"^\W*({marks}).*(?<!\w){re.escape(test.name)}(?!\w)")
    lines = (line for fault in result.faults for line in fault.message.split("\n"))
    if line := next(filter(failing.search, lines), None):
        return Observation([TestCase(test.title, "failed", message=line.strip())], result)
    return None
