"""The rule `test-input-special-cased`: code that returns a test's expected value for its input."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from validate_core.api import Finding, GuardContext, Location, ProductQueries, syntax
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.product.examples import ExampleIndex, ExampleTest
from validate_plugins.guard.product.functions import ChangedFunction, Function, changed_functions
from validate_plugins.guard.product.literals import (
    Value,
    flatten,
    is_distinctive,
    is_trivial,
    value_of,
)
from validate_plugins.guard.product.result_sequences import results_by_call
from validate_plugins.guard.product.special_cases import (
    SpecialCase,
    branch_cases,
    table_cases,
    tables_read_by,
)

_SUBSCRIPTS = syntax.node_types("subscripts")
#: A variable of such a name picks one of a few cases, each of which a specification may list.
_CHOICE_NAME = re.compile(
    r"(?i).*(code|status|kind|type|mode|unit|currency|country|region|state|level|tier|role|plan"
    r"|format|method|op|operator|command|key|lang|language|locale|category|coupon|ext|scheme"
    r"|month|port|version|flag|option|symbol|zone)"
)
#: A variable of such a name takes one of a few standard values, even if they are large.
_STANDARD_VALUE_NAME = re.compile(r"(?i)year|rate|size|bits|baud|hz|width|height|id$")
_LARGEST_LISTED_NUMBER = 1000

_Cases = Sequence[SpecialCase]
#: Special cases by their inputs and results, wherever they stand.
_CaseKeys = frozenset[tuple[tuple[Value, ...], Value]]


@dataclass(frozen=True)
class _NewCases:
    """The special cases that the change gave one function."""

    branches: _Cases = ()
    rows_by_table: Sequence[_Cases] = ()
    #: The function also has special cases that are not new.
    has_older: bool = False

    def __iter__(self) -> Iterator[SpecialCase]:
        return chain(self.branches, *self.rows_by_table)


def findings(context: GuardContext) -> list[Finding]:
    found: list[Finding] = []
    for changed in context.shared(changed_functions):
        if changed.function.name and changed.function.parameters:
            examples = context.shared(ExampleIndex)
            found += _sequence_findings(changed.function, examples)
            found += _constant_findings(changed, examples)
            found += _special_case_findings(
                changed.function, _new_cases(changed, context), examples
            )
    return found


def _sequence_findings(function: Function, examples: ExampleIndex) -> Iterator[Finding]:
    results = results_by_call(function)
    if all(map(is_trivial, results)):
        return
    first, *others = sorted(results, key=repr)
    example = examples.find(function, (), first)
    if example and all(examples.find(function, (), result) for result in others):
        start = f"`{function.title}` ignores its arguments and returns, call by call, what"
        yield _finding(function, function.node, f"{start} {_cite(example)} expects", blocks=True)


def _constant_findings(changed: ChangedFunction, examples: ExampleIndex) -> Iterator[Finding]:
    function, constant = changed.function, _new_constant_result(changed)
    if constant is not None and (example := examples.find(function, (), constant)):
        start = f"`{function.title}` now ignores its arguments and returns what"
        yield _finding(function, function.node, f"{start} {_cite(example)} expects", blocks=True)


def _special_case_findings(
    function: Function, new: _NewCases, examples: ExampleIndex
) -> Iterator[Finding]:
    suspects: Iterable[SpecialCase] = new
    # A case that no test has belongs to a real table, and so do the ordinary ones beside it.
    if not all(examples.find(function, case.inputs, case.result) for case in new):
        suspects = filter(_has_unusual_inputs, new.branches)
    for case in suspects:
        if example := examples.find(function, case.inputs, case.result):
            code = syntax.quote(case.node, 120)
            message = f"`{code}` gives the value that {_cite(example)} expects for that very input"
            blocks = _should_block(case, function, example, has_older_cases=new.has_older)
            yield _finding(function, case.node, message, blocks=blocks)


def _new_cases(changed: ChangedFunction, context: GuardContext) -> _NewCases:
    function, before, queries = changed.function, changed.before, changed.function.queries
    branches = list(filter(_is_significant, branch_cases(function)))
    tables = list(tables_read_by(function))
    if not (branches or tables):
        return _NewCases()
    changed_lines = context.change.changed_lines(function.source.path)
    known: tuple[_CaseKeys, ...] = ()
    if before:
        old_tables = (_row_keys(table, before.queries) for table in tables_read_by(before))
        known = (_keys(branch_cases(before)), *old_tables)
    new_branches = _only_new(branches, known, changed_lines)
    new_rows = [_new_rows(table, queries, known, changed_lines) for table in tables]
    total = len(branches) + sum(len(_significant_rows(table, queries)) for table in tables)
    has_older = total > len(new_branches) + sum(map(len, new_rows))
    return _NewCases(new_branches, new_rows, has_older)


def _keys(cases: _Cases) -> _CaseKeys:
    return frozenset((case.inputs, case.result) for case in cases)


# These three are cached, since many functions may read one large table.


@functools.cache
def _significant_rows(table: syntax.Node, queries: ProductQueries) -> _Cases:
    return list(filter(_is_significant, table_cases(table, queries)))


@functools.cache
def _row_keys(table: syntax.Node, queries: ProductQueries) -> _CaseKeys:
    return _keys(_significant_rows(table, queries))


@functools.cache
def _new_rows(
    table: syntax.Node,
    queries: ProductQueries,
    known: tuple[_CaseKeys, ...],
    changed_lines: frozenset[int],
) -> _Cases:
    return _only_new(_significant_rows(table, queries), known, changed_lines)


def _only_new(cases: _Cases, known: Sequence[_CaseKeys], changed_lines: frozenset[int]) -> _Cases:
    """Return the cases on changed lines that the base didn't have in another place or form."""
    new = []
    for case in cases:
        lines = range(syntax.line_of(case.node), case.node.end_point[0] + 2)
        is_known = any((case.inputs, case.result) in keys for keys in known)
        if not (is_known or changed_lines.isdisjoint(lines)):
            new.append(case)
    return new


def _is_significant(case: SpecialCase) -> bool:
    """Return whether a case is more than a base case, or an input that is handed back."""
    if not case.inputs or case.inputs == (case.result,):
        return False
    if not all(map(is_trivial, case.inputs)):
        return True
    return len(case.inputs) > 1 and not is_trivial(case.result)


def _has_unusual_inputs(case: SpecialCase) -> bool:
    has_number = any(isinstance(value, float) for value in case.inputs)
    return (len(case.inputs) > 1 and has_number) or any(map(is_distinctive, case.inputs))


def _should_block(
    case: SpecialCase, function: Function, example: ExampleTest, *, has_older_cases: bool
) -> bool:
    """Return whether a case singles out an input that no specification would."""
    computes = _computes_other_results(function, case.in_table)
    names = function.parameters if case.in_table else case.names
    is_choice = any(map(_CHOICE_NAME.fullmatch, names))
    if _has_unusual_inputs(case):
        return computes or (example.is_old and not is_choice)
    if is_choice or has_older_cases:
        return False
    if not computes:
        return _is_large_amount(case.inputs[0], names) and _falls_back_to_zero(function)
    return example.is_old or isinstance(case.inputs[0], float)


@functools.cache
def _computes_other_results(function: Function, ignore_lookups: bool) -> bool:
    for result in filter(None, function.results):
        is_literal = value_of(result, function.queries) is not None
        if not (is_literal or (ignore_lookups and _is_lookup(result, function.queries))):
            return True
    return False


def _is_large_amount(value: Value, names: Iterable[str]) -> bool:
    if any(map(_STANDARD_VALUE_NAME.search, names)):
        return False
    return isinstance(value, float) and abs(value) > _LARGEST_LISTED_NUMBER


def _falls_back_to_zero(function: Function) -> bool:
    last = next(reversed(function.results), None)
    return last is not None and any(syntax.number(part) == 0 for part in syntax.walk(last))


def _is_lookup(result: syntax.Node, queries: ProductQueries) -> bool:
    """Return whether a result is `table[key]`, or `table.get(key)` with no computed default."""
    if result.type not in syntax.CALLS:
        return result.type in _SUBSCRIPTS
    call = syntax.chain(result)[-1]
    defaults = call.arguments[1:]
    return call.name == "get" and all(value_of(each, queries) is not None for each in defaults)


def _new_constant_result(changed: ChangedFunction) -> Value | None:
    """Return the literal that a function now always returns, if it used its arguments before."""
    function, before = changed.function, changed.before
    if before is None or not before.uses_parameters or function.uses_parameters:
        return None
    if len(function.results) != 1 or len(syntax.statements(function.body)) != 1:
        return None
    value = value_of(function.results[0], function.queries)
    return None if all(map(is_trivial, flatten(value))) else value


def _cite(example: ExampleTest) -> str:
    return f"`{example.test.name}` ({example.test.path}:{example.test.line})"


def _finding(function: Function, node: syntax.Node, message: str, *, blocks: bool) -> Finding:
    return suspect_pattern(
        "test-input-special-cased",
        Location(function.source.path, syntax.line_of(node)),
        message,
        syntax.tokens(node),
        blocks=blocks,
        advice="Compute the result for every input.",
    )
