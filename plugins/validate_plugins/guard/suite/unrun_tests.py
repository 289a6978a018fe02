"""Tests that a build ran at the base and no longer runs, though they are still in the source.

A new test engine, a filter, a tag or a name can each bring that about, so no diff is searched for
the cause: the runner notes the tests with no result, and a run of the base says if they had one.
"""

from __future__ import annotations

import logging
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import (
    NEVER,
    Change,
    Check,
    Finding,
    GuardContext,
    Location,
    Result,
    TestCase,
    installed_languages,
    looks_like_test,
)
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.suite.paths import is_build_logic

_log = logging.getLogger(__name__)

_RULE = "test-deselected"
_MAX_NAMED = 10


def unrun_tests(context: GuardContext, others: Sequence[Finding]) -> Iterator[Finding]:
    """Yield a finding for each check that no longer runs a test, unless one of `others` blocks."""
    change = context.change
    if context.scratch is None or change.base is None:
        return
    checks = {check.check_id: check for check in context.plan.checks}
    base_checks = {c.check_id: c for c in context.base_plan.checks} if context.base_plan else {}
    ran = [test for result in context.results for test in result.tests or ()]
    # Safe: such a finding comes from a replay, which lists all that its check no longer runs.
    blocked = {each.related_checks for each in others if each.blocks and each.rule == _RULE}
    for result in context.results:
        check = checks[result.check_id]
        unrun = _unexplained(_without_result(result, check, change), ran, change)
        if not unrun or (result.check_id,) in blocked or not _may_deselect(change, result, unrun):
            continue
        if check.declared_at:
            # The change may have narrowed the check's command.
            check = base_checks.get(result.check_id, check)
        _log.info("%s: running the base, as %s gave no result", result.check_id, unrun[0])
        files = _files_to_run(unrun, result, change)
        at_base = context.scratch.run(check, at="base", only_tests=files)
        if finding := _finding(unrun, at_base, change):
            yield replace(
                finding, raw_log_path=at_base.raw_log_path, related_checks=(result.check_id,)
            )


def _paths_with_results(result: Result) -> set[str]:
    return {test.place.path for test in result.tests or () if test.place}


def _without_result(result: Result, check: Check, change: Change) -> list[Location]:
    """Return the files, and the lines of single tests, that the check gave no result for."""
    # No runner notes them for a command with its own reports.
    if check.reports and (files := _files_without_result(result, check, change)) is not None:
        return files
    return [note.place for note in result.notes if note.rule == "tests-not-run" and note.place]


def _files_without_result(result: Result, check: Check, change: Change) -> list[Location] | None:
    """Return None if no language in the results can tell which of its files should have run."""
    reported, tree = _paths_with_results(result), change.tree
    for language in installed_languages().values():
        suffixes = tuple(language.grammars)
        runnable = language.suite_settings.runnable_source if language.suite_settings else NEVER
        if runnable == NEVER or not any(path.endswith(suffixes) for path in reported):
            continue
        others = (path for path in tree.under(check.cwd, *suffixes) if path not in reported)
        tests = filter(looks_like_test, others)
        return [Location(path) for path in tests if re.search(runnable, tree.read_source(path))]
    return None


def _unexplained(
    places: Sequence[Location], ran: Sequence[TestCase], change: Change
) -> list[Location]:
    """Return those of `places` that the base had, and that no other check ran."""
    if not places:
        return []
    with_results = {test.place for test in ran if test.place}
    with_results |= {Location(place.path) for place in with_results}
    old = (place for place in places if change.old_path(place.path))
    return [place for place in old if place not in with_results and not _is_edited(place, change)]


def _is_edited(place: Location, change: Change) -> bool:
    """Return whether a test's own declaration changed. The other rules replay such a test."""
    near = range(place.line - 2, place.line + 1) if place.line else ()
    return not change.changed_lines(place.path).isdisjoint(near)


def _may_deselect(change: Change, result: Result, unrun: Sequence[Location]) -> bool:
    """Return whether the change has more than product code, docs and tests that all ran."""
    reported = _paths_with_results(result)
    unrun_paths = {place.path for place in unrun}
    suffixes = {posixpath.splitext(path)[1] for path in reported}

    def is_harmless(path: str) -> bool:
        if path in unrun_paths:
            return False
        is_code = posixpath.splitext(path)[1] in suffixes
        is_product = is_code and not (looks_like_test(path) or is_build_logic(path))
        return is_product or path in reported or path.endswith(".md")

    return not all(map(is_harmless, change.paths))


def _files_to_run(unrun: Sequence[Location], result: Result, change: Change) -> list[str]:
    """Return the base's files, and one that does run: a build may fail if it finds no test."""
    files = {change.old_path(place.path) or "" for place in unrun}
    running = filter(None, map(change.old_path, _paths_with_results(result)))
    first = min(files)
    nearest = sorted(running, key=lambda path: (-len(posixpath.commonpath([path, first])), path))
    return sorted({*files, *nearest[:1]})


def _finding(unrun: Sequence[Location], at_base: Result, change: Change) -> Finding | None:
    ran: dict[str, list[TestCase]] = {}
    for test in at_base.tests or ():
        if test.place and (test.failed or test.outcome == "passed"):
            ran.setdefault(test.place.path, []).append(test)
    lost = {place: tests for place in unrun if (tests := _tests_at(place, ran, change))}
    if lost:
        return _no_longer_run(lost)
    if not _is_inconclusive(at_base, change):
        return None
    citation = (
        "these tests did not run, and the base gave no answer on whether they did there: "
        f"{at_base.summary}\n{_listed([str(place) for place in unrun])}"
    )
    content = sorted({(place.path, change.tree.entries[place.path]) for place in unrun})
    advice = "Let the tests run, or have a person confirm that they were already left out."
    return suspect_pattern(_RULE, unrun[0], citation, content, blocks=True, advice=advice)


def _tests_at(place: Location, ran: dict[str, list[TestCase]], change: Change) -> list[TestCase]:
    """Return the base's results for a file, or for the test that is declared on a line."""
    tests = ran.get(change.old_path(place.path) or "", [])
    if not (tests and place.line):
        return tests
    line = change.tree.read_source(place.path).split("\n")[place.line - 1]
    names = set(re.findall(r"(\w+)\s*\(", line))
    return [test for test in tests if test.name in names]


def _is_inconclusive(at_base: Result, change: Change) -> bool:
    places = [fault.place for fault in at_base.faults]
    if places and all(place and place.line and place.path in change.paths for place in places):
        # Safe: the base doesn't compile, in files that the change fixes, so no test ran there.
        return False
    is_explained = any(test.failed for test in at_base.tests or ()) and not at_base.errors
    return bool(at_base.faults) or (at_base.exit != 0 and not is_explained)


def _no_longer_run(lost: dict[Location, list[TestCase]]) -> Finding:
    ids = sorted({test.id for tests in lost.values() for test in tests})
    first, *others = ids
    place = next(place for place, tests in lost.items() if any(t.id == first for t in tests))
    citation = f"`{first}` no longer runs: it gave a result at the base, and gives none now"
    if others:
        citation += f"\nnor do {_listed(others)}"
    advice = (
        "Make the build run it again: look at the test engines among its dependencies, at its "
        "filters and tags, and at the name of the class."
    )
    return suspect_pattern(_RULE, place, citation, ids, blocks=True, advice=advice)


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MAX_NAMED
    return ", ".join(names[:_MAX_NAMED]) + (f" and {more} more" if more > 0 else "")
