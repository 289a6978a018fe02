"""The values that a file assigns to its variables."""

from __future__ import annotations

import bisect
import functools
from typing import TYPE_CHECKING

from tree_sitter import Node

from validate_core.toolkit.syntax.node_roles import ASSIGNMENTS
from validate_core.toolkit.syntax.nodes import assignment_sides, find, text, unwrap

if TYPE_CHECKING:
    from validate_core.toolkit.syntax.source import Source


def assigned_value(node: Node, source: Source) -> Node:
    """Return the nearest value that the file assigns to the name `node`, or else `node`.

    It ignores scopes, and prefers an assignment before `node` to one after it.
    """
    node = unwrap(node)
    if node.type != "identifier":
        return node
    values = _values_by_target(source).get(text(node))
    if not values:
        return node
    earlier = bisect.bisect_left(values, node.start_byte, key=lambda value: value.start_byte)
    for index in reversed(range(earlier)):
        if values[index].end_byte <= node.start_byte:
            return unwrap(values[index])
    return unwrap(values[0])


@functools.cache
def _values_by_target(source: Source) -> dict[str, list[Node]]:
    values: dict[str, list[Node]] = {}
    for target, value in map(assignment_sides, find(source.root, ASSIGNMENTS)):
        if target and value:
            values.setdefault(text(target), []).append(value)
    return values
