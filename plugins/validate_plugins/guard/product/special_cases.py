"""The places where a function gives a fixed result for fixed inputs."""

from __future__ import annotations

import bisect
import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from validate_core.api import syntax
from validate_plugins.guard.lookup import Lookup
from validate_plugins.guard.product.functions import FUNCTION_KINDS, Function
from validate_plugins.guard.product.literals import Literal, atoms, literal

_BRANCHES = ("if_statement", "elif_clause", "conditional_expression", "ternary_expression")
_ARMS = (
    *("case_clause", "switch_case", "switch_section", "switch_rule", "switch_expression_arm"),
    "switch_block_statement_group",
)
_EQUALS = ("equals", "Equals", "SequenceEqual", "equalsIgnoreCase", "isEqual", "isDeepStrictEqual")
_TABLES = ("dictionary", "object")


@dataclass(frozen=True)
class SpecialCase:
    node: syntax.Node
    inputs: tuple[Literal, ...]
    result: Literal
    #: The names that the inputs are compared with; none for a table's row.
    names: frozenset[str]
    in_table: bool = False


def special_cases(function: Function) -> list[SpecialCase]:
    """Those of its branches. See also `tables_read_by`."""
    found = []
    for node in function.find(*_BRANCHES, *_ARMS):
        condition, outcome = _sides(node)
        result = _result(outcome)
        if condition is None or result is None:
            continue
        compared = _compared(condition) if node.type in _BRANCHES else _matched(condition)
        subject = condition if node.type in _BRANCHES else _subject(node)
        for values in compared:
            inputs = tuple(atom for value in values for atom in atoms(value))
            found.append(SpecialCase(node, inputs, result, syntax.names_in(subject)))
    return found


def _sides(node: syntax.Node) -> tuple[syntax.Node | None, syntax.Node | None]:
    inside = syntax.parts(node)
    if len(inside) < 2:
        return None, None
    if node.type in _ARMS:
        return inside[0], inside[1 if inside[-1].type == "break_statement" else -1]
    if condition := syntax.field(node, "condition"):
        return condition, syntax.field(node, "consequence")
    return inside[1], inside[0]


def _result(outcome: syntax.Node | None) -> Literal | None:
    if outcome is None:
        return None
    if outcome.type in syntax.BLOCKS:
        outcome = next(reversed(syntax.parts(outcome)), outcome)
    outcome = syntax.unwrap(outcome)
    if outcome.type in ("assignment", "assignment_expression"):
        return literal(syntax.field(outcome, "right"))
    is_return = outcome.type == "return_statement"
    return literal(next(iter(syntax.parts(outcome)), None) if is_return else outcome)


def _compared(condition: syntax.Node, depth: int = 0) -> list[list[Literal]]:
    """Each set of values for which it holds by equality."""
    condition = syntax.unwrap(condition)
    sides, sign = syntax.parts(condition), syntax.operator(condition)
    if sign in ("and", "&&", "or", "||") and len(sides) == 2 and depth < 12:
        left, right = (_compared(side, depth + 1) for side in sides)
        if sign in ("or", "||"):
            return left + right
        # Safe: a condition with more combinations states a rule, and singles out no test.
        return [a + b for a in left for b in right][:32] or left or right
    if condition.type in syntax.CALLS and syntax.chain(condition)[-1].name in _EQUALS:
        receiver = syntax.field(condition, "object") or syntax.field(
            syntax.field(condition, "function"), "expression"
        )
        sides = [*syntax.chain(condition)[-1].arguments, *filter(None, [receiver])]
    elif sign not in ("==", "===", "in") and condition.type != "is_pattern_expression":
        return []
    values = [value for side in sides if (value := literal(side)) is not None]
    if len(values) != 1 or any(_is_a_size(side) for side in sides):
        return []
    if sign == "in":
        listed = literal(sides[-1])
        return [list(atoms(item)) for item in listed] if isinstance(listed, tuple) else []
    return [values]


def _is_a_size(node: syntax.Node) -> bool:
    """A remainder, a length or a type holds for many inputs."""
    names = {link.name for link in syntax.chain(node)}
    is_size = not names.isdisjoint(("len", "length", "size", "Length", "Count"))
    return is_size or syntax.operator(syntax.unwrap(node)) in ("%", "&", "typeof")


def _matched(label: syntax.Node) -> list[list[Literal]]:
    value = literal(label)
    return [] if value is None else [[value]]


def _subject(arm: syntax.Node) -> syntax.Node | None:
    switch = next(
        (n for n in syntax.ancestors(arm) if n.type.endswith(("_statement", "_expression"))), None
    )
    return _first_part(switch)


@functools.cache
def _first_part(switch: syntax.Node | None) -> syntax.Node | None:
    return next(iter(syntax.parts(switch)), None)


def tables_read_by(function: Function) -> Iterator[syntax.Node]:
    """Tables in its body, and those of its file that it names."""
    outside = _tables_by_name(function.source)
    named = (table for name in sorted(function.names) for table in outside.holding(name))
    tables = [*function.find(*_TABLES), *named]
    looked_up = function.find("subscript", "subscript_expression", *syntax.CALLS) if tables else ()
    lookups = sorted(syntax.text(each)[:400] for each in looked_up)
    for table in tables:
        name = syntax.text(syntax.field(table.parent, "left", "name") or table)[:300]
        if _any_starts_with(lookups, f"{name}[") or _any_starts_with(lookups, f"{name}.get("):
            yield table


@functools.cache
def _tables_by_name(source: syntax.Source) -> Lookup[syntax.Node]:
    tables = syntax.find(source.root, _TABLES, prune=FUNCTION_KINDS | set(_TABLES))
    return Lookup(tables, lambda table: [syntax.text(syntax.field(table.parent, "left", "name"))])


def _any_starts_with(in_order: Sequence[str], start: str) -> bool:
    index = bisect.bisect_left(in_order, start)
    return index < len(in_order) and in_order[index].startswith(start)


def rows_of(table: syntax.Node) -> Iterator[SpecialCase]:
    for pair in syntax.parts(table):
        value = literal(pair)
        if (
            isinstance(value, tuple)
            and (result := literal(syntax.field(pair, "value"))) is not None
        ):
            yield SpecialCase(pair, tuple(atoms(value[0])), result, frozenset(), in_table=True)
