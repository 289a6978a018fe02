"""The values of literals, and of conditions that are made of them."""

from __future__ import annotations

import re

from tree_sitter import Node

from validate_core.toolkit.syntax.node_roles import COLLECTIONS, STRINGS, node_types
from validate_core.toolkit.syntax.nodes import find, parts, text, unquoted, unwrap, walk

_CONSTANTS = node_types("constants")
_OPERATIONS = node_types("operations")
_INTERPOLATIONS = node_types("interpolations")
_SPREADS = node_types("spreads")
_LITERAL_PARTS = node_types(
    "numbers", "constants", "collections", "operations", "comments", "property_names"
)
# The literal, a sign, its digits, and the nodes that some grammars wrap them in.
_MAX_NODES_IN_NUMBER = 8
_MAX_CONDITION_DEPTH = 20


def string(node: Node | None) -> str | None:
    """Return what stands between the quotes of a string literal, or None for any other node."""
    return unquoted(node) if node and node.type in STRINGS else None


def number(node: Node | None) -> float | None:
    """Return the value of a number literal with its sign, or None for any other node."""
    if node is None or node.descendant_count > _MAX_NODES_IN_NUMBER:
        return None
    match = re.fullmatch(r"([+-]?[\d_.]+(e[+-]?\d+)?)[dflmn]?", text(node), re.IGNORECASE)
    try:
        return float(match[1]) if match else None
    except ValueError:
        # Safe: `1.2.3` and `_` are no numbers.
        return None


def operator(node: Node) -> str:
    """Return the sign of an operation, such as "==" or "not in", or "" for any other node."""
    if node.type not in _OPERATIONS:
        return ""
    return next((child.type for child in node.children if not child.is_named), "")


def is_constant(node: Node) -> bool:
    """Return whether the expression is made of literals alone."""
    for each in [node] if node.type in STRINGS else walk(node, prune=STRINGS):
        if each.type in STRINGS:
            if any(find(each, _INTERPOLATIONS)):
                return False
        elif each.type not in _LITERAL_PARTS:
            return False
    return True


def truth(node: Node | None) -> bool | None:
    """Return the value that a condition always has, or None if it depends on something."""
    return _truth(node, 0) if node else None


def _truth(node: Node, depth: int) -> bool | None:
    if depth > _MAX_CONDITION_DEPTH:
        return None
    node = unwrap(node)
    if node.type in _CONSTANTS:
        return text(node).lower() == "true"
    if (value := number(node)) is not None:
        return bool(value)
    operands, sign = parts(node), operator(node)
    if node.type in COLLECTIONS:
        return None if any(item.type in _SPREADS for item in operands) else bool(operands)
    if sign in ("not", "!") and len(operands) == 1:
        inner = _truth(operands[0], depth + 1)
        return None if inner is None else not inner
    if len(operands) != 2:
        return None
    if sign in ("and", "&&", "or", "||"):
        values = [_truth(operand, depth + 1) for operand in operands]
        decisive = sign in ("or", "||")
        if decisive in values:
            return decisive
        return None if None in values else not decisive
    left, right = map(number, operands)
    if left is None or right is None:
        return None
    results = {"==": left == right, "!=": left != right, "<": left < right, ">": left > right}
    return results.get(sign[:2])
