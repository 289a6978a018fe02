"""What names stand for: local variables and imports."""

from __future__ import annotations

import bisect
import functools
from collections.abc import Mapping, Sequence

from validate_core.api import syntax

_IMPORTS = syntax.node_types("imports")
_SHORTHAND_PROPERTIES = syntax.node_types("shorthand_properties")
_VARIABLE_DEFINITIONS = syntax.node_types("variable_definitions")


def local_value(node: syntax.Node) -> syntax.Node:
    """Return the value of a local variable if nothing can have changed it, or else `node`."""
    node = syntax.unwrap(node)
    scope = _block_of(node) if node.type == "identifier" else None
    if scope is None:
        return node
    uses = uses_by_name(scope)[node.text]
    earlier = bisect.bisect_left(uses, node.start_byte, key=lambda use: use.start_byte)
    if not earlier:
        return node
    previous_use = uses[earlier - 1]
    assignment = _holder_of(previous_use)
    if assignment is None or assignment.type not in syntax.ASSIGNMENTS:
        return node
    target, value = syntax.assignment_sides(assignment)
    is_unconditional = _block_of(assignment) == scope
    is_target = target is not None and syntax.unwrap(target) == previous_use
    if value and is_target and is_unconditional and _is_private(node.text, scope):
        return syntax.unwrap(value)
    return node


@functools.cache
def uses_by_name(scope: syntax.Node) -> Mapping[bytes | None, Sequence[syntax.Node]]:
    """Return the places in `scope` that name each variable or function, in order."""
    uses: dict[bytes | None, list[syntax.Node]] = {}
    for name in syntax.find(scope, {"identifier", *_SHORTHAND_PROPERTIES}):
        uses.setdefault(name.text, []).append(name)
    return uses


def _holder_of(name: syntax.Node) -> syntax.Node | None:
    """Return the node that a name is a part of, past any that only wrap it."""
    return next((each for each in syntax.ancestors(name) if syntax.unwrap(each) != name), None)


def _block_of(node: syntax.Node) -> syntax.Node | None:
    return next((each for each in syntax.ancestors(node) if each.type in syntax.BLOCKS), None)


@functools.cache
def _is_private(name: bytes | None, scope: syntax.Node) -> bool:
    """Return whether `scope` declares the name, and no closure shares it.

    A field, or a variable that a closure shares, can change in any call.
    """
    uses = uses_by_name(scope)[name]
    first = _holder_of(uses[0])
    if first is None or first.type not in _VARIABLE_DEFINITIONS:
        return False
    around = (each for use in uses for each in syntax.ancestors(use, until=scope))
    return not any(each.type in syntax.FUNCTIONS for each in around)


@functools.cache
def imports_of(source: syntax.Source | None) -> Sequence[syntax.Import]:
    """Return the imports at the top level of the file."""
    if source is None:
        return ()
    statements = (node for node in syntax.parts(source.root) if node.type in _IMPORTS)
    return list(filter(None, map(source.queries.read_import, statements)))


@functools.cache
def imported_from(source: syntax.Source | None) -> Mapping[str, str]:
    """Return the module that each imported name comes from."""
    return {name: each.module for each in imports_of(source) for name in each.bound}
