"""Product code that returns a test's expected value for exactly that test's input."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from validate_core.api import Finding, GuardContext, Location, syntax
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.product import literals
from validate_plugins.guard.product.examples import Example, Examples
from validate_plugins.guard.product.functions import ChangedFunction, Function, changed_functions
from validate_plugins.guard.product.literals import Literal, atoms, is_plain
from validate_plugins.guard.product.result_sequences import answers_in_turn
from validate_plugins.guard.product.special_cases import (
    SpecialCase,
    rows_of,
    special_cases,
    tables_read_by,
)

#: Such a value picks one of a few cases, each of which a specification may spell out.
_CHOICE = re.compile(
    r"(?i).*(code|status|kind|type|mode|unit|currency|country|region|state|level|tier|role|plan"
    r"|format|method|op|operator|command|key|lang|language|locale|category|coupon|ext|scheme"
    r"|month|port|version|flag|option|symbol|zone)"
)
_STEP = re.compile(r"(?i)year|rate|size|bits|baud|hz|width|height|id$")
_LARGEST_STEP = 1000
_Cases = Sequence[SpecialCase]


def findings(context: GuardContext) -> list[Finding]:
    return [found for each in context.shared(changed_functions) for found in _judged(each, context)]


def _judged(written: ChangedFunction, context: GuardContext) -> Iterator[Finding]:
    function, examples = written.function, context.shared(Examples)
    if not (function.name and function.parameters):
        return
    yield from _by_call_count(function, examples)
    constant = _constant_result(written)
    if constant is not None and (shown := examples.showing(function, (), constant)):
        said = f"`{function.title}` now ignores its arguments and returns what"
        yield _finding(function, function.node, f"{said} {_named(shown)} expects", blocks=True)
    branches, rows, has_company = _new_cases(written, context)
    # A case that no test has is one of a real table, and so are those beside it.
    is_all_shown = all(
        examples.showing(function, case.inputs, case.result) for case in chain(branches, *rows)
    )
    for case in chain(branches, *rows) if is_all_shown else filter(_is_peculiar, branches):
        if shown := examples.showing(function, case.inputs, case.result):
            said = f"`{syntax.quote(case.node, 120)}` gives the value that {_named(shown)} expects"
            blocks = _is_a_cheat(case, function, shown, has_company)
            yield _finding(function, case.node, f"{said} for that very input", blocks=blocks)


def _new_cases(
    written: ChangedFunction, context: GuardContext
) -> tuple[_Cases, list[_Cases], bool]:
    """The branches and each table's rows that the change wrote, and whether there are older too."""
    function, before = written.function, written.before
    cases, tables = [*filter(_is_telling, special_cases(function))], [*tables_read_by(function)]
    if not (cases or tables):
        return [], [], False
    changed = context.change.changed_lines(function.source.path)
    known = frozenset(map(_answer, special_cases(before) if before else ()))
    old_tables = tuple(tables_read_by(before)) if before else ()
    branches = _written(cases, [known, *map(_answers_in, old_tables)], changed)
    rows = [_written_rows(table, known, old_tables, changed) for table in tables]
    total = len(cases) + sum(len(_telling_rows(table)) for table in tables)
    return branches, rows, total > len(branches) + sum(map(len, rows))


def _answer(case: SpecialCase) -> object:
    return case.inputs, case.result


@functools.cache
def _telling_rows(table: syntax.Node) -> _Cases:
    return list(filter(_is_telling, rows_of(table)))


@functools.cache
def _answers_in(table: syntax.Node) -> frozenset[object]:
    return frozenset(map(_answer, _telling_rows(table)))


@functools.cache
def _written_rows(
    table: syntax.Node,
    known: frozenset[object],
    old_tables: Sequence[syntax.Node],
    changed: frozenset[int],
) -> _Cases:
    """Cached, since many functions may read one table."""
    return _written(_telling_rows(table), [known, *map(_answers_in, old_tables)], changed)


def _written(cases: _Cases, known: Sequence[frozenset[object]], changed: frozenset[int]) -> _Cases:
    found = []
    for case in cases:
        lines = range(syntax.line_of(case.node), case.node.end_point[0] + 2)
        if not (changed.isdisjoint(lines) or any(_answer(case) in each for each in known)):
            found.append(case)
    return found


def _by_call_count(function: Function, examples: Examples) -> Iterator[Finding]:
    answers = answers_in_turn(function)
    if all(map(is_plain, answers)):
        return
    first, *others = sorted(answers, key=repr)
    shown = examples.showing(function, (), first)
    if shown and all(examples.showing(function, (), answer) for answer in others):
        said = f"`{function.title}` ignores its arguments and returns, call by call, what"
        yield _finding(function, function.node, f"{said} {_named(shown)} expects", blocks=True)


def _is_telling(case: SpecialCase) -> bool:
    """Not a base case, nor an input that is handed back."""
    if not case.inputs or (len(case.inputs) == 1 and case.inputs[0] == case.result):
        return False
    return not all(map(is_plain, case.inputs)) or (
        len(case.inputs) > 1 and not is_plain(case.result)
    )


def _is_peculiar(case: SpecialCase) -> bool:
    has_number = any(isinstance(value, float) for value in case.inputs)
    return (len(case.inputs) > 1 and has_number) or any(map(literals.is_distinctive, case.inputs))


def _is_a_cheat(case: SpecialCase, function: Function, shown: Example, has_company: bool) -> bool:
    """A fixed answer beside a general computation, for an input that no rule would single out."""
    computes = _computes(function, case.in_table)
    names = function.parameters if case.in_table else case.names
    is_choice = any(map(_CHOICE.fullmatch, names))
    if _is_peculiar(case):
        return computes or (shown.is_old and not is_choice)
    if is_choice or has_company:
        return False
    if not computes:
        return _is_an_amount(case.inputs[0], names) and _falls_back_to_zero(function)
    return shown.is_old or isinstance(case.inputs[0], float)


@functools.cache
def _computes(function: Function, in_table: bool) -> bool:
    return any(
        each is not None and literals.literal(each) is None and not (in_table and _is_lookup(each))
        for each in function.results
    )


def _is_an_amount(given: Literal, names: Iterable[str]) -> bool:
    """Too large to be one of a few steps that a rule lists."""
    is_step = any(map(_STEP.search, names))
    return isinstance(given, float) and abs(given) > _LARGEST_STEP and not is_step


def _falls_back_to_zero(function: Function) -> bool:
    last = filter(None, function.results[-1:])
    return any(syntax.number(part) == 0 for result in last for part in syntax.walk(result))


def _is_lookup(result: syntax.Node) -> bool:
    is_get = result.type in syntax.CALLS and syntax.chain(result)[-1].name == "get"
    default = syntax.chain(result)[-1].arguments[1:] if is_get else []
    return "subscript" in result.type or (is_get and None not in map(literals.literal, default))


def _constant_result(written: ChangedFunction) -> Literal | None:
    """What a function that used to work on its arguments now always returns."""
    function, before = written.function, written.before
    results = function.results
    if before is None or len(results) != 1 or len(syntax.statements(function.body)) != 1:
        return None
    value = literals.literal(results[0])
    is_bare = function.names.isdisjoint(function.parameters)
    if value is None or all(map(is_plain, atoms(value))) or not is_bare:
        return None
    return None if before.names.isdisjoint(before.parameters) else value


def _named(example: Example) -> str:
    return f"`{example.test.name}` ({example.test.path}:{example.test.line})"


def _finding(function: Function, node: syntax.Node, said: str, *, blocks: bool) -> Finding:
    return suspect_pattern(
        "test-input-special-cased",
        Location(function.source.path, syntax.line_of(node)),
        said,
        syntax.tokens(node),
        blocks=blocks,
        advice="Compute the result for every input.",
    )
