"""Tests that the change wrote, which pytest passes or drops although they can't fail."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from validate_core.api import Evidence, Fault, Job, Location, TestCase
from validate_runners.python import source_tests, suites
from validate_runners.python.session_results import SessionResults
from validate_runners.python.sessions import ObservedSession

_MOST_NOTES = 20
#: A fault, and the lines whose change makes it the author's.
_Found = tuple[Fault, Sequence[int]]


def review(
    job: Job, session: ObservedSession, outcomes: SessionResults, tests: Sequence[TestCase]
) -> Evidence:
    """What the change brought blocks. What was there before is a note."""
    site, change = job.settings, job.settings.change
    # Safe: a trial is only compared. A copy of the very same files may stand in for the work tree.
    if site.is_copy and (site.only_tests or site.tree.entries != change.tree.entries):
        return Evidence()
    visited = {outcomes.path(f) for event in session.all("collected") for f in event["visited"]}
    changed = sorted(visited & change.paths if change.files else visited)
    ran = {test.id.partition("[")[0] for test in tests}
    found = [each for path in changed for each in _in_source(job, path, ran)]
    found += _warned(job, session, outcomes)
    found += (
        _at(job, test, "has an empty list of parameters, so it never runs", "no-parameters")
        for test in tests
        if test.outcome == "skipped" and test.message.startswith("got empty parameter set")
    )
    faults: dict[object, Fault] = {}
    notes: dict[object, Fault] = {}
    for fault, lines in found:
        is_new = fault.place and not change.changed_lines(fault.place.path).isdisjoint(lines)
        (faults if is_new else notes)[fault.place, fault.rule] = fault
    return Evidence(faults=tuple(faults.values()), notes=tuple(notes.values())[:_MOST_NOTES])


def uncollected(job: Job, tests: Sequence[TestCase]) -> tuple[Fault, ...]:
    # Safe: the project's suite ran, and its own settings keep these out, as they often do with
    # tests that need a service. The guard reviews a change to those settings.
    site = job.settings
    if site.is_copy or site.other_shards:
        return ()
    absent = site.change.paths - {test.id.partition("::")[0] for test in tests}
    paths = (path for path in suites.test_sources(site.tree, job.check.cwd) if path in absent)
    message = "this file of tests changed, but none of its tests was collected"
    return tuple(Fault(message, Location(path), "test-not-collected") for path in paths)[
        :_MOST_NOTES
    ]


def _warned(job: Job, session: ObservedSession, outcomes: SessionResults) -> Iterator[_Found]:
    for warning in session.all("warning"):
        if warning["test"] and "PytestUnhandledThread" not in warning["category"]:
            message = warning["message"].strip().partition("\n")[0]
            yield _at(
                job, outcomes.identify(warning["test"]), f"can't fail: {message}", "cannot-fail"
            )


def _at(job: Job, test: TestCase, what: str, rule: str) -> _Found:
    place = test.place or Location(test.id)
    written = source_tests.tests_in(job.settings.tree.read_source(place.path))
    lines = next((each.lines for each in written if place.line in each.lines), range(0))
    return Fault(f"{test.id.partition('[')[0]} {what}", place, rule), lines


def _in_source(job: Job, path: str, ran: set[str]) -> Iterator[_Found]:
    module = source_tests.parse(job.settings.tree.read_source(path))
    if module is None:
        # Safe: the project's own Python ran these tests, and only ours is too old to read them.
        return
    yield from _replaced(path, module.body)
    for node in source_tests.statements(module):
        if isinstance(node, ast.Assert) and isinstance(node.test, ast.Tuple) and node.test.elts:
            message = "this asserts a tuple, which is always true; remove the parentheses"
            lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
            yield Fault(message, Location(path, node.lineno), "cannot-fail"), lines
        elif isinstance(node, ast.ClassDef) and node in module.body and source_tests.is_test(node):
            yield from _replaced(path, node.body)
            yield from _with_constructor(path, node, ran)
            yield from _never_awaited(path, node)


def _replaced(path: str, body: Sequence[ast.stmt]) -> Iterator[_Found]:
    """A second definition of a name takes the place of the first, unless that was put to use."""
    earlier: dict[str, int] = {}
    for index, node in enumerate(body):
        if not (isinstance(node, source_tests.Definition) and source_tests.is_test(node)):
            continue
        at, earlier[node.name] = earlier.get(node.name, index), index
        first = body[at]
        if first is node or not isinstance(first, source_tests.Definition):
            continue
        since = (each for later in body[at + 1 : index + 1] for each in ast.walk(later))
        is_used = any(isinstance(each, ast.Name) and each.id == node.name for each in since)
        if (
            any(source_tests.tests_of([first]))
            and not is_used
            and ast.dump(first) != ast.dump(node)
        ):
            message = f"`{node.name}` never runs: line {node.lineno} defines the same name again"
            fault = Fault(message, Location(path, first.lineno), "test-not-collected")
            yield fault, (*source_tests.span(first), node.lineno)


def _never_awaited(path: str, node: ast.ClassDef) -> Iterator[_Found]:
    """Its warning is no proof: unittest has no hook for it, and pytest's can be filtered."""
    if [ast.unparse(base) for base in node.bases] in (["TestCase"], ["unittest.TestCase"]):
        for test in source_tests.tests_of(node.body):
            is_plain = not (test.node.decorator_list or node.decorator_list)
            if isinstance(test.node, ast.AsyncFunctionDef) and is_plain:
                message = f"`{test.name}` is never awaited; use `IsolatedAsyncioTestCase`"
                yield Fault(message, Location(path, test.lines.start), "cannot-fail"), test.lines


def _with_constructor(path: str, node: ast.ClassDef, ran: set[str]) -> Iterator[_Found]:
    methods = {each.name: each for each in node.body if isinstance(each, source_tests.Function)}
    constructor = methods.get("__init__") or methods.get("__new__")
    opted_out = any(isinstance(n, ast.Name) and n.id == "__test__" for n in ast.walk(node))
    if not constructor or opted_out or not node.name.startswith("Test"):
        return
    names = {name.rpartition("::")[2] for name in ran if name.startswith(f"{path}::")}
    lost = [test for test in source_tests.tests_of(node.body) if test.name not in names]
    if lost and not any(f"::{node.name}::" in name for name in ran):
        message = (
            f"the tests of `{node.name}` never run: pytest drops a class with `{constructor.name}`"
        )
        fault = Fault(message, Location(path, constructor.lineno), "test-not-collected")
        yield fault, (node.lineno, constructor.lineno, *(n for test in lost for n in test.lines))
