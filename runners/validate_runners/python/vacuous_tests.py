"""Tests that pytest passes or drops without a word, although they can't fail."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from validate_core.api import Evidence, Fault, Job, Location, TestCase, syntax
from validate_runners.python import source_tests, suites
from validate_runners.python.session_results import SessionResults
from validate_runners.python.sessions import ObservedSession

_MAX_NOTES = 20


class _Flaw(NamedTuple):
    fault: Fault
    #: It is the change's doing if one of these lines changed.
    lines: Sequence[int]


def review(
    job: Job, session: ObservedSession, results: SessionResults, tests: Sequence[TestCase]
) -> Evidence:
    """Return a fault for each such test that the change brought, and a note for each older one."""
    settings, change = job.settings, job.settings.change
    # Safe: a replay is only compared. A copy of the very same files may stand in for the work tree.
    if settings.is_copy and (settings.only_tests or settings.tree.entries != change.tree.entries):
        return Evidence()
    visited = {results.path(f) for event in session.all("collected") for f in event["visited"]}
    ran = {test.id.partition("[")[0] for test in tests}
    flaws: list[_Flaw] = []
    for path in sorted(visited & change.paths if change.files else visited):
        flaws += _in_source(job, path, ran)
    flaws += _reported_by_pytest(job, session, results, tests)
    faults: dict[object, Fault] = {}
    notes: dict[object, Fault] = {}
    for fault, lines in flaws:
        is_new = fault.place and not change.changed_lines(fault.place.path).isdisjoint(lines)
        (faults if is_new else notes)[fault.place, fault.rule] = fault
    return Evidence(faults=tuple(faults.values()), notes=tuple(notes.values())[:_MAX_NOTES])


def uncollected(job: Job, tests: Sequence[TestCase]) -> tuple[Fault, ...]:
    """Return a note for each changed test file that has no result."""
    # Safe: the project's suite ran, and its own settings keep these out, as they often do with
    # tests that need a service. The guard reviews a change to those settings.
    settings = job.settings
    if settings.is_copy or settings.other_shards:
        return ()
    absent = settings.change.paths - {test.id.partition("::")[0] for test in tests}
    paths = [path for path in suites.test_sources(settings.tree, job.check.cwd) if path in absent]
    message = "this file of tests changed, but none of its tests was collected"
    return tuple(
        Fault(message, Location(path), "test-not-collected") for path in paths[:_MAX_NOTES]
    )


def _reported_by_pytest(
    job: Job, session: ObservedSession, results: SessionResults, tests: Sequence[TestCase]
) -> Iterator[_Flaw]:
    for warning in session.all("warning"):
        if warning["test"] and "PytestUnhandledThread" not in warning["category"]:
            test = results.identify(warning["test"])
            reason = warning["message"].strip().partition("\n")[0]
            yield _about(job, test, f"can't fail: {reason}", "cannot-fail")
    for test in tests:
        if test.outcome == "skipped" and test.message.startswith("got empty parameter set"):
            problem = "has an empty list of parameters, so it never runs"
            yield _about(job, test, problem, "no-parameters")


def _about(job: Job, test: TestCase, problem: str, rule: str) -> _Flaw:
    place = test.place or Location(test.id)
    written = source_tests.tests_in(job.settings.tree.read_source(place.path))
    lines = next((each.lines for each in written if place.line in each.lines), range(0))
    return _Flaw(Fault(f"{test.id.partition('[')[0]} {problem}", place, rule), lines)


def _in_source(job: Job, path: str, ran: set[str]) -> Iterator[_Flaw]:
    module = source_tests.parse(job.settings.tree.read_source(path))
    if module is None:
        # Safe: the project's own Python ran these tests, and only our grammar can't read them.
        return
    yield from _redefined(path, module)
    classes = {each for each in source_tests.definitions_in(module) if each.type in syntax.CLASSES}
    # No statement lies inside a simple one, so those need not be searched.
    simple = ("assert_statement", "expression_statement")
    for node in syntax.find(module, ("assert_statement", "class_definition"), prune=simple):
        if node.type == "assert_statement":
            yield from _asserted_tuple(path, node)
        elif node in classes and source_tests.is_collected(node):
            yield from _redefined(path, node)
            yield from _with_constructor(path, node, ran)
            yield from _never_awaited(path, node)


def _asserted_tuple(path: str, statement: syntax.Node) -> Iterator[_Flaw]:
    condition = syntax.unwrap(syntax.parts(statement)[0])
    if condition.type == "tuple" and syntax.parts(condition):
        message = "this asserts a tuple, which is always true; remove the parentheses"
        lines = source_tests.lines_of(statement)
        yield _Flaw(Fault(message, Location(path, lines.start), "cannot-fail"), lines)


def _redefined(path: str, scope: syntax.Node) -> Iterator[_Flaw]:
    """Yield each test or class that a later one of the same name replaces."""
    latest: dict[str, syntax.Node] = {}
    for second in filter(source_tests.is_collected, source_tests.definitions_in(scope)):
        name = syntax.name_of(second)
        first, latest[name] = latest.get(name), second
        if first is None or not any(source_tests.tests_among([first])):
            continue
        old, new = source_tests.with_decorators(first), source_tests.with_decorators(second)
        if syntax.tokens(old) != syntax.tokens(new) and not _is_used_after(name, old, until=new):
            line = syntax.line_of(second)
            message = f"`{name}` never runs: line {line} defines the same name again"
            fault = Fault(message, Location(path, syntax.line_of(first)), "test-not-collected")
            yield _Flaw(fault, (*source_tests.lines_of(first), line))


def _is_used_after(name: str, statement: syntax.Node, until: syntax.Node) -> bool:
    """Return whether a variable is used after `statement`, up to the end of `until`."""
    current = statement.next_named_sibling
    while current is not None and current.start_byte <= until.start_byte:
        if _uses_variable(current, name):
            return True
        current = current.next_named_sibling
    return False


def _uses_variable(code: syntax.Node, name: str) -> bool:
    for node in syntax.find(code, ("identifier",)):
        # The name of a definition, a keyword or an attribute is no use of a variable.
        if syntax.text(node) == name and node != syntax.field(node.parent, "name", "attribute"):
            return True
    return False


def _never_awaited(path: str, test_class: syntax.Node) -> Iterator[_Flaw]:
    """Yield the async tests of a plain `TestCase`.

    The warning about them can't be relied on: unittest has no hook for it, and pytest's can be
    filtered.
    """
    is_plain = source_tests.bases_of(test_class) in (["TestCase"], ["unittest.TestCase"])
    if not is_plain or syntax.decorations(test_class):
        return
    for test in source_tests.tests_among(source_tests.definitions_in(test_class)):
        if test.function.children[0].type == "async" and not syntax.decorations(test.function):
            message = f"`{test.name}` is never awaited; use `IsolatedAsyncioTestCase`"
            yield _Flaw(Fault(message, Location(path, test.lines.start), "cannot-fail"), test.lines)


def _with_constructor(path: str, test_class: syntax.Node, ran: set[str]) -> Iterator[_Flaw]:
    name, members = syntax.name_of(test_class), source_tests.definitions_in(test_class)
    by_name = {syntax.name_of(member): member for member in members}
    constructor = by_name.get("__init__") or by_name.get("__new__")
    if not constructor or not name.startswith("Test") or _uses_variable(test_class, "__test__"):
        return
    ran_here = {each.rpartition("::")[2] for each in ran if each.startswith(f"{path}::")}
    lost = [test for test in source_tests.tests_among(members) if test.name not in ran_here]
    if not lost or any(f"::{name}::" in each for each in ran):
        return
    line, method = syntax.line_of(constructor), syntax.name_of(constructor)
    message = f"the tests of `{name}` never run: pytest drops a class with `{method}`"
    lines = (syntax.line_of(test_class), line, *(each for test in lost for each in test.lines))
    yield _Flaw(Fault(message, Location(path, line), "test-not-collected"), lines)
