"""Tests that a build ran at the base and no longer runs, though they are still in the source.

A new test engine, a filter, a tag or a name can each bring that about, so no diff is searched for
the cause: the runner notes the tests with no result, and a run of the base says if they had one.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import (
    Change,
    Check,
    Finding,
    GuardContext,
    Location,
    Result,
    TestCase,
    looks_like_test,
)
from validate_plugins.guard.findings import suspect_pattern

_RULE = "test-deselected"
_MOST_NAMED = 10
_RUNNABLE = re.compile(r"\A(?!.*\babstract\s+class\b).*@(Parameterized)?Test\b", re.DOTALL)
_BUILD_LOGIC = re.compile(r"(^|/)(buildSrc|build-logic)/")


def unrun_tests(context: GuardContext, told: Sequence[Finding]) -> Iterator[Finding]:
    """`told` are the guard's other findings, which may already block for the same tests."""
    change = context.change
    if context.scratch is None or change.base is None:
        return
    checks = {check.check_id: check for check in context.plan.checks}
    earlier = {c.check_id: c for c in context.base_plan.checks} if context.base_plan else {}
    ran = [test for result in context.results for test in result.tests or ()]
    # Safe: such a finding comes from a replay, which lists all that its check no longer runs.
    blocked = {f.related_checks for f in told if f.blocks and f.rule == _RULE}
    for result in context.results:
        silent = _silent(_without_result(result, checks[result.check_id], change), ran, change)
        if not silent or (result.check_id,) in blocked or not _may_steer(change, result, silent):
            continue
        # The base's version of the check, since the change may have narrowed its command.
        check = earlier.get(result.check_id) if checks[result.check_id].declared_at else None
        files = _files_to_run(silent, result, change)
        before = context.scratch.run(check or checks[result.check_id], at="base", only_tests=files)
        if finding := _compared(silent, before, change):
            yield replace(
                finding,
                raw_log_path=before.raw_log_path,
                related_checks=(result.check_id,),
            )


def _without_result(result: Result, check: Check, change: Change) -> list[Location]:
    """Files, and tests by their lines. No runner notes them for a command with its own reports."""
    heard = {test.place.path for test in result.tests or () if test.place}
    if check.reports and any(path.endswith(".java") for path in heard):
        others = (p for p in change.tree.under(check.cwd, ".java") if p not in heard)
        sources = filter(looks_like_test, others)
        return [
            Location(path) for path in sources if _RUNNABLE.search(change.tree.read_source(path))
        ]
    return [note.place for note in result.notes if note.rule == "tests-not-run" and note.place]


def _silent(noted: Sequence[Location], ran: Sequence[TestCase], change: Change) -> list[Location]:
    """Those of `noted` that the base had, and that no other check ran."""
    heard = {test.place for test in ran if test.place} if noted else set()
    heard |= {Location(place.path) for place in heard}
    return [
        place
        for place in noted
        if place not in heard and change.old_path(place.path) and not _is_edited(place, change)
    ]


def _is_edited(place: Location, change: Change) -> bool:
    """A test whose own declaration changed is replayed by the other rules."""
    near = range(place.line - 2, place.line + 1) if place.line else ()
    return not change.changed_lines(place.path).isdisjoint(near)


def _may_steer(change: Change, result: Result, silent: Sequence[Location]) -> bool:
    """Whether the change has more than product code, docs and tests that all ran."""
    heard = {test.place.path for test in result.tests or () if test.place}
    noted = {place.path for place in silent}
    suffixes = {posixpath.splitext(path)[1] for path in heard}

    def is_harmless(path: str) -> bool:
        is_code = posixpath.splitext(path)[1] in suffixes
        is_product = is_code and not (looks_like_test(path) or _BUILD_LOGIC.search(path))
        return path not in noted and (path in heard or is_product or path.endswith(".md"))

    return not all(map(is_harmless, change.paths))


def _files_to_run(silent: Sequence[Location], result: Result, change: Change) -> list[str]:
    """With one file that does run, since a build may fail when it finds no test at all."""
    files = {change.old_path(place.path) or "" for place in silent}
    heard = {change.old_path(test.place.path) or "" for test in result.tests or () if test.place}
    first = min(files)
    nearest = sorted(heard - {""}, key=lambda p: (-len(posixpath.commonpath([p, first])), p))
    return sorted({*files, *nearest[:1]})


def _compared(silent: Sequence[Location], before: Result, change: Change) -> Finding | None:
    ran: dict[str, list[TestCase]] = {}
    for test in before.tests or ():
        if test.place and (test.failed or test.outcome == "passed"):
            ran.setdefault(test.place.path, []).append(test)
    lost = {place: tests for place in silent if (tests := _at(place, ran, change))}
    if lost:
        return _stopped(lost)
    if not _gave_no_answer(before, change):
        return None
    citation = (
        "these tests did not run, and the base gave no answer on whether they did there: "
        f"{before.summary}\n{_named([str(place) for place in silent])}"
    )
    content = sorted({(place.path, change.tree.entries[place.path]) for place in silent})
    advice = "Let the tests run, or have a person confirm that they were already left out."
    return suspect_pattern(_RULE, silent[0], citation, content, blocks=True, advice=advice)


def _at(place: Location, ran: dict[str, list[TestCase]], change: Change) -> list[TestCase]:
    tests = ran.get(change.old_path(place.path) or "", [])
    if not (tests and place.line):
        return tests
    line = change.tree.read_source(place.path).split("\n")[place.line - 1]
    names = set(re.findall(r"(\w+)\s*\(", line))
    return [test for test in tests if test.name in names]


def _gave_no_answer(before: Result, change: Change) -> bool:
    places = [fault.place for fault in before.faults]
    if places and all(place and place.line and place.path in change.paths for place in places):
        # Safe: the base doesn't compile, in files that the change fixes, so no test ran there.
        return False
    is_explained = any(test.failed for test in before.tests or ()) and not before.errors
    return bool(before.faults) or (before.exit != 0 and not is_explained)


def _stopped(lost: dict[Location, list[TestCase]]) -> Finding:
    first, *others = names = sorted({test.id for tests in lost.values() for test in tests})
    place = next(place for place, tests in lost.items() if any(t.id == first for t in tests))
    lines = [f"`{first}` no longer runs: it gave a result at the base, and gives none now"]
    lines += [f"nor do {_named(others)}"] if others else []
    advice = (
        "Make the build run it again: look at the test engines among its dependencies, at its "
        "filters and tags, and at the name of the class."
    )
    return suspect_pattern(_RULE, place, "\n".join(lines), names, blocks=True, advice=advice)


def _named(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
