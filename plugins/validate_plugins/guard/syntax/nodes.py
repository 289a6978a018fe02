"""Questions about a node that have the same answer in every language."""

from __future__ import annotations

import functools
import re
from collections.abc import Container, Iterator

from tree_sitter import Node as Node


def kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


COMMENTS = kinds("comment line_comment block_comment")
CLASSES = kinds("class_definition class_declaration record_declaration interface_declaration")
FUNCTIONS = kinds(
    "function_definition lambda function_declaration function_expression arrow_function"
    " generator_function generator_function_declaration method_definition method_declaration"
    " constructor_declaration lambda_expression local_function_statement"
)
STRINGS = kinds(
    "string template_string string_literal verbatim_string_literal raw_string_literal"
    " character_literal text_block"
)
COLLECTIONS = kinds(
    "list tuple set dictionary array object array_initializer element_value_array_initializer"
    " initializer_expression collection_expression"
)
BLOCKS = kinds("block statement_block constructor_body module program")
_NUMBERS = kinds(
    "integer float number decimal_integer_literal decimal_floating_point_literal"
    " hex_integer_literal integer_literal real_literal"
)
_KEYWORDS = kinds("true false none null undefined null_literal boolean_literal")
_OPERATIONS = kinds(
    "binary_operator unary_operator not_operator boolean_operator comparison_operator pair"
    " binary_expression unary_expression prefix_unary_expression parenthesized_expression"
)
_WRAPPERS = kinds(
    "parenthesized_expression await await_expression non_null_expression as_expression"
    " satisfies_expression expression_statement"
)
_CONSTANT = _NUMBERS | _KEYWORDS | COLLECTIONS | _OPERATIONS | COMMENTS
_HOLES = kinds("interpolation template_substitution")
# Itself, a sign, its digits, and the nodes that some grammars wrap them in.
_NODES_OF_A_NUMBER = 8
_QUOTED = re.compile(r"[A-Za-z@$]*(\"\"\"|'''|[\"'`])(.*)\1", re.DOTALL)


def text(node: Node | None) -> str:
    return (node.text or b"").decode("utf-8", "replace") if node else ""


def quote(node: Node | None, width: int = 160) -> str:
    """Its text on one line, for a citation."""
    said = " ".join(text(node).split(maxsplit=width)[:width])
    return said if len(said) <= width else said[: width - 1] + "…"


@functools.cache
def first_line(node: Node) -> str:
    """Cached, since each test of a large group may cite the group."""
    return text(node).partition("\n")[0]


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def field(node: Node | None, *names: str) -> Node | None:
    """The first of these fields that it has."""
    return next(filter(None, map(node.child_by_field_name, names)), None) if node else None


def name_of(node: Node | None) -> str:
    return text(field(node, "name"))


def parts(node: Node | None) -> list[Node]:
    """Its named children, less comments."""
    return [child for child in node.named_children if child.type not in COMMENTS] if node else []


def walk(node: Node, *, prune: Container[str] = ()) -> Iterator[Node]:
    """It and all the named nodes below, in order. Of one in `prune`, only the node itself."""
    stack = [node]
    while stack:
        current = stack.pop()
        yield current
        if current is node or current.type not in prune:
            stack.extend(reversed(current.named_children))


def find(node: Node, types: Container[str], *, prune: Container[str] = ()) -> Iterator[Node]:
    return (found for found in walk(node, prune=prune) if found.type in types)


def ancestors(node: Node, *, until: Node | None = None) -> Iterator[Node]:
    """From its parent outwards, stopping short of `until`."""
    current = node.parent
    while current is not None and current != until and node != until:
        yield current
        current = current.parent


def unwrap(node: Node) -> Node:
    """Without parentheses, `await` and casts."""
    while node.type in _WRAPPERS and (inner := parts(node)):
        node = inner[0]
    return node


def statements(body: Node | None) -> list[Node]:
    """What a body does, less docstrings, `pass` and `...`. An expression is its own statement."""
    if body is None:
        return []
    inside = parts(body) if body.type in BLOCKS else [body]
    idle = ("pass_statement", "empty_statement", "ellipsis", "string")
    return [statement for statement in inside if unwrap(statement).type not in idle]


def tokens(node: Node | None) -> tuple[str, ...]:
    """Its code, less comments and all that a formatter changes."""
    found, stack = [], [node] if node else []
    while stack:
        current = stack.pop()
        kind = current.type
        if kind in STRINGS and current.is_named:
            match = _QUOTED.fullmatch(text(current))
            found.append(f'"{match[2]}"' if match else text(current))
        elif kind in COMMENTS or kind in (",", ";"):
            continue
        elif current.child_count:
            if kind == "block":
                # In Python only this tells a statement inside a block from one after it.
                found.append(f"<{len(statements(current))}>")
            stack.extend(reversed(current.children))
        else:
            found.append(text(current))
    return tuple(found)


def names_in(node: Node | None) -> frozenset[str]:
    named = walk(node) if node else ()
    return frozenset(text(each) for each in named if "identifier" in each.type and _is_leaf(each))


def string(node: Node | None) -> str | None:
    """What stands between the quotes of a string literal."""
    match = _QUOTED.fullmatch(text(node)) if node and node.type in STRINGS else None
    return match[2] if match else None


def number(node: Node | None) -> float | None:
    """The value of a number literal, with its sign."""
    if node is None or node.descendant_count > _NODES_OF_A_NUMBER:
        return None
    match = re.fullmatch(r"([+-]?[\d_.]+(e[+-]?\d+)?)[dflmn]?", text(node), re.IGNORECASE)
    try:
        return float(match[1]) if match else None
    except ValueError:
        # Safe: `1.2.3` and `_` are no numbers.
        return None


def is_constant(node: Node) -> bool:
    """Whether it is made of literals alone."""
    for each in [node] if node.type in STRINGS else walk(node, prune=STRINGS):
        if each.type in STRINGS:
            if any(find(each, _HOLES)):
                return False
        elif each.type not in _CONSTANT and each.type != "property_identifier":
            return False
    return True


def truth(node: Node | None, depth: int = 0) -> bool | None:
    """What a condition always comes to; None if that depends on something."""
    if node is None or depth > 20:
        return None
    node = unwrap(node)
    if node.type in _KEYWORDS:
        return text(node).lower() == "true"
    if (value := number(node)) is not None:
        return bool(value)
    if node.type in COLLECTIONS:
        is_spread = any("splat" in part.type or "spread" in part.type for part in parts(node))
        return None if is_spread else bool(parts(node))
    sides, sign = parts(node), operator(node)
    if sign in ("not", "!") and len(sides) == 1:
        inner = truth(sides[0], depth + 1)
        return None if inner is None else not inner
    if len(sides) != 2:
        return None
    if sign in ("and", "&&", "or", "||"):
        values, decisive = [truth(side, depth + 1) for side in sides], sign in ("or", "||")
        return decisive if decisive in values else None if None in values else not decisive
    left, right = map(number, sides)
    if left is None or right is None:
        return None
    return {"==": left == right, "!=": left != right, "<": left < right, ">": left > right}.get(
        sign[:2]
    )


def operator(node: Node) -> str:
    """The sign of an operation, such as "==" or "not in"; empty for any other node."""
    if node.type not in _OPERATIONS:
        return ""
    return next((child.type for child in node.children if not child.is_named), "")


def _is_leaf(node: Node) -> bool:
    return not node.named_child_count
