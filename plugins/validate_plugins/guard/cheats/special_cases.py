"""The places where a function gives a fixed result for fixed inputs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from validate_plugins.guard import syntax
from validate_plugins.guard.cheats.literals import Literal, atoms, literal
from validate_plugins.guard.cheats.product import FUNCTION_KINDS, Function
from validate_plugins.guard.syntax import Node, field, parts

_BRANCHES = ("if_statement", "elif_clause", "conditional_expression", "ternary_expression")
_ARMS = (
    *("case_clause", "switch_case", "switch_section", "switch_rule", "switch_expression_arm"),
    "switch_block_statement_group",
)
_EQUALS = ("equals", "Equals", "SequenceEqual", "equalsIgnoreCase", "isEqual", "isDeepStrictEqual")
_TABLES = ("dictionary", "object")


@dataclass(frozen=True)
class SpecialCase:
    node: Node
    inputs: tuple[Literal, ...]
    result: Literal
    #: The names that the inputs are compared with.
    names: frozenset[str]
    in_table: bool = False


def special_cases(function: Function) -> list[SpecialCase]:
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
    return found + list(_in_tables(function))


def _sides(node: Node) -> tuple[Node | None, Node | None]:
    inside = parts(node)
    if len(inside) < 2:
        return None, None
    if node.type in _ARMS:
        return inside[0], inside[1 if inside[-1].type == "break_statement" else -1]
    if condition := field(node, "condition"):
        return condition, field(node, "consequence")
    return inside[1], inside[0]


def _result(outcome: Node | None) -> Literal | None:
    if outcome is None:
        return None
    if outcome.type in syntax.nodes.BLOCKS:
        outcome = next(reversed(parts(outcome)), outcome)
    outcome = syntax.unwrap(outcome)
    if outcome.type in ("assignment", "assignment_expression"):
        return literal(field(outcome, "right"))
    is_return = outcome.type == "return_statement"
    return literal(next(iter(parts(outcome)), None) if is_return else outcome)


def _compared(condition: Node, depth: int = 0) -> list[list[Literal]]:
    """Each set of values for which it holds by equality."""
    condition = syntax.unwrap(condition)
    sides, sign = parts(condition), syntax.nodes.operator(condition)
    if sign in ("and", "&&", "or", "||") and len(sides) == 2 and depth < 12:
        left, right = (_compared(side, depth + 1) for side in sides)
        if sign in ("or", "||"):
            return left + right
        return [a + b for a in left for b in right][:32] or left or right
    if condition.type in syntax.CALLS and syntax.chain(condition)[-1].name in _EQUALS:
        receiver = field(condition, "object") or field(field(condition, "function"), "expression")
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


def _is_a_size(node: Node) -> bool:
    """A remainder, a length or a type holds for many inputs."""
    names = {link.name for link in syntax.chain(node)}
    is_size = not names.isdisjoint(("len", "length", "size", "Length", "Count"))
    return is_size or syntax.nodes.operator(syntax.unwrap(node)) in ("%", "&", "typeof")


def _matched(label: Node) -> list[list[Literal]]:
    value = literal(label)
    return [] if value is None else [[value]]


def _subject(arm: Node) -> Node | None:
    switch = next(
        (n for n in syntax.ancestors(arm) if n.type.endswith(("_statement", "_expression"))), None
    )
    return next(iter(parts(switch)), None)


def _in_tables(function: Function) -> Iterator[SpecialCase]:
    """Tables in its body, and those of its file that it names."""
    used = syntax.names_in(function.body)
    outside = syntax.find(function.source.root, _TABLES, prune=FUNCTION_KINDS | set(_TABLES))
    tables = [t for t in outside if syntax.text(field(t.parent, "left", "name")) in used]
    looked_up = function.find("subscript", "subscript_expression", *syntax.CALLS)
    lookups = [syntax.text(each)[:400] for each in looked_up]
    for table in (*function.find(*_TABLES), *tables):
        name = syntax.text(field(table.parent, "left", "name") or table)[:300]
        if not any(each.startswith((f"{name}[", f"{name}.get(")) for each in lookups):
            continue
        for pair in parts(table):
            value = literal(pair)
            if isinstance(value, tuple) and (result := literal(field(pair, "value"))) is not None:
                names = frozenset(function.parameters)
                yield SpecialCase(pair, tuple(atoms(value[0])), result, names, in_table=True)
