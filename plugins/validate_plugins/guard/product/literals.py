"""Literal values, in a form that is the same however they are spelt."""

from __future__ import annotations

import re
from collections.abc import Iterator

from validate_core.api import syntax

#: A text, a number, a keyword such as `true`, or a tuple of them.
Literal = str | float | tuple[object, ...]

_WRAPPING = ("case_pattern", "constant_pattern", "dotted_name", "switch_label", "argument")
_SEQUENCES = syntax.COLLECTIONS | {"expression_list", "pair", "tuple_pattern", "list_pattern"}
_MAKES_A_VALUE = re.compile(
    r"(new )?(\w+\.)*(Decimal|BigDecimal|Fraction|of|asList|valueOf|date)\("
)
_KEYWORDS = ("true", "false", "none", "null", "undefined")


def literal(node: syntax.Node | None, depth: int = 0) -> Literal | None:
    if node is None or depth > 8:
        return None
    node = syntax.unwrap(node)
    inside = syntax.parts(node)
    if (value := syntax.number(node)) is not None:
        return value
    if node.type in syntax.STRINGS:
        has_holes = any(each.type in ("interpolation", "template_substitution") for each in inside)
        return None if has_holes else f'"{syntax.string(node)}"'
    if node.end_byte - node.start_byte < 10 and syntax.text(node).lower() in _KEYWORDS:
        return syntax.text(node).lower()
    if node.type == "property_identifier" and depth:
        return f'"{syntax.text(node)}"'
    if node.type in _WRAPPING and len(inside) == 1:
        return literal(inside[0], depth + 1)
    if node.type.endswith("array_creation_expression"):
        return literal(inside[-1], depth + 1)
    arguments = syntax.field(node, "arguments")
    if arguments and _MAKES_A_VALUE.match(syntax.text(node)[:60]):
        inside = syntax.parts(arguments)
    elif node.type not in _SEQUENCES:
        return None
    items = tuple(literal(each, depth + 1) for each in inside)
    return None if None in items else items


def literals_in(node: syntax.Node) -> set[Literal]:
    return {value for each in syntax.walk(node) if (value := literal(each)) is not None}


def atoms(value: object) -> Iterator[Literal]:
    if isinstance(value, tuple):
        for item in value:
            yield from atoms(item)
    elif isinstance(value, str | float):
        yield value


def is_plain(value: Literal) -> bool:
    """What base cases are made of: zero, one, nothing, yes and no."""
    return value in (0, 1, 2, -1, '""', *_KEYWORDS) or (isinstance(value, str) and len(value) == 3)


def is_distinctive(value: Literal) -> bool:
    """Unlike a word or a small number, it is seldom a case in a specification."""
    if isinstance(value, float):
        return not value.is_integer()
    return isinstance(value, str) and bool(re.search(r"\w[ ,;]+\w|\d[-+*/:a-z]\d", value))
