"""The branches and table rows by which a function gives a fixed result for fixed inputs."""

from __future__ import annotations

import bisect
import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from validate_core.api import ProductQueries, syntax
from validate_plugins.guard.lookup import Lookup
from validate_plugins.guard.product.functions import RETURNS, Function
from validate_plugins.guard.product.literals import Value, flatten, value_of

_BRANCHES = syntax.node_types("conditionals", "conditional_expressions", "switch_arms")
_SWITCH_ARMS = syntax.node_types("switch_arms")
_PATTERN_TESTS = syntax.node_types("pattern_tests")
_MAPPINGS = syntax.node_types("mappings")
_LOOKUPS = syntax.node_types("subscripts", "calls")
_FUNCTIONS_AND_MAPPINGS = syntax.node_types("functions", "operator_definitions", "mappings")

_MAX_CONDITION_DEPTH = 12
_MAX_COMBINATIONS = 32


@dataclass(frozen=True)
class SpecialCase:
    node: syntax.Node
    inputs: tuple[Value, ...]
    result: Value
    #: The names that the inputs are compared with. A table's row has none.
    names: frozenset[str]
    in_table: bool = False


def branch_cases(function: Function) -> list[SpecialCase]:
    """Return the special cases among a function's conditionals and switches."""
    cases, queries = [], function.queries
    for node in function.find(_BRANCHES):
        condition, body = _condition_and_body(node)
        result = _constant_result(body, queries)
        if condition is None or result is None:
            continue
        if node.type in _SWITCH_ARMS:
            label = value_of(condition, queries)
            alternatives = [] if label is None else [[label]]
            subject = _switch_subject(node)
        else:
            alternatives, subject = _matching_inputs(condition, queries), condition
        for values in alternatives:
            inputs = tuple(flatten(tuple(values)))
            cases.append(SpecialCase(node, inputs, result, syntax.names_in(subject)))
    return cases


def table_cases(table: syntax.Node, queries: ProductQueries) -> Iterator[SpecialCase]:
    """Yield the rows of a mapping that have a literal key and a literal value."""
    for row in syntax.parts(table):
        pair = value_of(row, queries)
        if not isinstance(pair, tuple):
            continue
        if (result := value_of(syntax.field(row, "value"), queries)) is not None:
            yield SpecialCase(row, tuple(flatten(pair[0])), result, frozenset(), in_table=True)


def tables_read_by(function: Function) -> Iterator[syntax.Node]:
    """Yield the mappings in which a function looks something up, in its body or in its file."""
    tables = list(function.find(_MAPPINGS))
    for name in sorted(function.names):
        tables += _tables_by_name(function.source).holding(name)
    if not tables:
        return
    lookups = sorted(syntax.text(lookup)[:400] for lookup in function.find(_LOOKUPS))
    for table in tables:
        name = syntax.text(syntax.field(table.parent, "left", "name") or table)[:300]
        if _any_starts_with(lookups, f"{name}[") or _any_starts_with(lookups, f"{name}.get("):
            yield table


def _condition_and_body(branch: syntax.Node) -> tuple[syntax.Node | None, syntax.Node | None]:
    children = syntax.parts(branch)
    if len(children) < 2:
        return None, None
    if branch.type in _SWITCH_ARMS:
        ends_with_break = children[-1].type == "break_statement"
        return children[0], children[1 if ends_with_break else -1]
    if condition := syntax.field(branch, "condition"):
        return condition, syntax.field(branch, "consequence")
    # `value if condition else other` has no fields.
    return children[1], children[0]


def _constant_result(body: syntax.Node | None, queries: ProductQueries) -> Value | None:
    """Return the literal that a branch ends by returning, assigning or evaluating to."""
    if body is None:
        return None
    if body.type in syntax.BLOCKS:
        body = next(reversed(syntax.parts(body)), body)
    last = syntax.unwrap(body)
    if last.type in syntax.ASSIGNMENTS:
        return value_of(syntax.field(last, "right"), queries)
    if last.type in RETURNS:
        return value_of(next(iter(syntax.parts(last)), None), queries)
    return value_of(last, queries)


def _matching_inputs(
    condition: syntax.Node, queries: ProductQueries, depth: int = 0
) -> list[list[Value]]:
    """Return each combination of literals for which a condition holds by equality."""
    condition = syntax.unwrap(condition)
    operands, operator = syntax.parts(condition), syntax.operator(condition)
    is_logical = operator in ("and", "&&", "or", "||") and len(operands) == 2
    if is_logical and depth < _MAX_CONDITION_DEPTH:
        left, right = (_matching_inputs(operand, queries, depth + 1) for operand in operands)
        if operator in ("or", "||"):
            return left + right
        # Safe: a condition with more combinations states a rule, and singles out no test.
        return [a + b for a in left for b in right][:_MAX_COMBINATIONS] or left or right
    if (
        condition.type in syntax.CALLS
        and syntax.chain(condition)[-1].name in queries.equality_calls
    ):
        operands = _arguments_and_receiver(condition)
    elif operator not in ("==", "===", "in") and condition.type not in _PATTERN_TESTS:
        return []
    values = [value for each in operands if (value := value_of(each, queries)) is not None]
    if len(values) != 1 or any(_fits_many_inputs(operand, queries) for operand in operands):
        return []
    if operator != "in":
        return [values]
    listed = value_of(operands[-1], queries)
    return [list(flatten(item)) for item in listed] if isinstance(listed, tuple) else []


def _arguments_and_receiver(call: syntax.Node) -> list[syntax.Node]:
    callee = syntax.field(call, "function")
    receiver = syntax.field(call, "object") or syntax.field(callee, "expression")
    return [*syntax.chain(call)[-1].arguments, *filter(None, [receiver])]


def _fits_many_inputs(operand: syntax.Node, queries: ProductQueries) -> bool:
    """Return whether an operand is a size, a remainder, a bit mask or a type."""
    if any(link.name in queries.size_names for link in syntax.chain(operand)):
        return True
    return syntax.operator(syntax.unwrap(operand)) in ("%", "&", "typeof")


def _switch_subject(arm: syntax.Node) -> syntax.Node | None:
    for ancestor in syntax.ancestors(arm):
        if ancestor.type.endswith(("_statement", "_expression")):
            return _first_part(ancestor)
    return None


@functools.cache
def _first_part(switch: syntax.Node) -> syntax.Node | None:
    """Return a switch's first child. Cached, since each of its many arms asks."""
    return next(iter(syntax.parts(switch)), None)


@functools.cache
def _tables_by_name(source: syntax.Source) -> Lookup[syntax.Node]:
    tables = syntax.find(source.root, _MAPPINGS, prune=_FUNCTIONS_AND_MAPPINGS)
    return Lookup(tables, lambda table: [syntax.text(syntax.field(table.parent, "left", "name"))])


def _any_starts_with(sorted_strings: Sequence[str], prefix: str) -> bool:
    index = bisect.bisect_left(sorted_strings, prefix)
    return index < len(sorted_strings) and sorted_strings[index].startswith(prefix)
