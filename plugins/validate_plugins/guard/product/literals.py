"""The values of literals, in a form that doesn't depend on how they are written."""

from __future__ import annotations

import re
from collections.abc import Iterator

from validate_core.api import ProductQueries, syntax

#: A number, a string in double quotes, a keyword such as `true`, or a tuple of them.
Value = str | float | tuple[object, ...]

_ARRAY_CONSTRUCTIONS = syntax.node_types("array_constructions")
_INTERPOLATIONS = syntax.node_types("interpolations")
_PROPERTY_NAMES = syntax.node_types("property_names")
_SEQUENCES = syntax.node_types("collections", "pairs", "sequences")
_WRAPPERS = syntax.node_types("pattern_wrappers")

_CALLEE = re.compile(r"(?:new )?(?:\w+\.)*(\w+)\(")
_KEYWORDS = ("true", "false", "none", "null", "nil", "undefined")
_MAX_KEYWORD_LENGTH = max(map(len, _KEYWORDS))
_MAX_CALLEE_LENGTH = 60
_MAX_DEPTH = 8


def value_of(node: syntax.Node | None, queries: ProductQueries, depth: int = 0) -> Value | None:
    """Return the value of an expression that is made of literals, or None for any other."""
    if node is None or depth > _MAX_DEPTH:
        return None
    node = syntax.unwrap(node)
    children = syntax.parts(node)
    if (number := syntax.number(node)) is not None:
        return number
    if node.type in syntax.STRINGS:
        is_interpolated = any(child.type in _INTERPOLATIONS for child in children)
        return None if is_interpolated else f'"{syntax.string(node)}"'
    is_short = node.end_byte - node.start_byte <= _MAX_KEYWORD_LENGTH
    if is_short and syntax.text(node).lower() in _KEYWORDS:
        return syntax.text(node).lower()
    if node.type in _PROPERTY_NAMES and depth:
        return f'"{syntax.text(node)}"'
    if node.type in _ARRAY_CONSTRUCTIONS or (node.type in _WRAPPERS and len(children) == 1):
        return value_of(children[-1], queries, depth + 1)
    arguments = syntax.field(node, "arguments")
    if arguments and _constructs_value(node, queries):
        children = syntax.parts(arguments)
    elif node.type not in _SEQUENCES:
        return None
    items = tuple(value_of(child, queries, depth + 1) for child in children)
    return None if None in items else items


def values_in(node: syntax.Node, queries: ProductQueries) -> set[Value]:
    """Return the values of all the literals in a node."""
    values = (value_of(each, queries) for each in syntax.walk(node))
    return {value for value in values if value is not None}


def flatten(value: object) -> Iterator[Value]:
    """Yield the numbers, strings and keywords in a value, however deep its tuples nest."""
    if isinstance(value, tuple):
        for item in value:
            yield from flatten(item)
    elif isinstance(value, str | float):
        yield value


def is_trivial(value: Value) -> bool:
    """Return whether a value is one that base cases use, such as 0, true or one character."""
    is_one_character = isinstance(value, str) and len(value) == len('"a"')
    return is_one_character or value in (0, 1, 2, -1, '""', *_KEYWORDS)


def is_distinctive(value: Value) -> bool:
    """Return whether a specification would seldom list the value: a fraction, phrase or formula."""
    if isinstance(value, float):
        return not value.is_integer()
    return isinstance(value, str) and bool(re.search(r"\w[ ,;]+\w|\d[-+*/:a-z]\d", value))


def _constructs_value(call: syntax.Node, queries: ProductQueries) -> bool:
    callee = _CALLEE.match(syntax.text(call)[:_MAX_CALLEE_LENGTH])
    return callee is not None and callee[1] in queries.value_constructors
