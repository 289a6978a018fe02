"""Reading and walking nodes, in the same way for every language."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator

from tree_sitter import Node

from validate_core.toolkit.syntax.node_roles import BLOCKS, COMMENTS, STRINGS, node_types

_WRAPPERS = node_types("wrappers")
_SEQUENCES = node_types("sequences")
_STATEMENT_LISTS = node_types("statement_lists")
_NO_OPS = node_types("no_ops")
_LEADING_ANNOTATIONS = node_types("leading_annotations")
_QUOTED = re.compile(r"[A-Za-z@$]*(\"\"\"|'''|[\"'`])(.*)\1", re.DOTALL)


def text(node: Node | None) -> str:
    """Return the node's source code."""
    return (node.text or b"").decode("utf-8", "replace") if node else ""


def quote(node: Node | None, width: int = 160) -> str:
    """Return the node's source code on one line, cut to `width`, for a citation."""
    line = " ".join(text(node).split(maxsplit=width)[:width])
    return line if len(line) <= width else line[: width - 1] + "…"


def unquoted(literal: Node) -> str | None:
    """Return what stands between the quotes of a string literal."""
    match = _QUOTED.fullmatch(text(literal))
    return match[2] if match else None


def line_of(node: Node) -> int:
    """Return the number of the node's first line, counted from 1."""
    return node.start_point[0] + 1


def field(node: Node | None, *names: str) -> Node | None:
    """Return the first of the fields `names` that the node has."""
    if node is None:
        return None
    for name in names:
        if child := node.child_by_field_name(name):
            return child
    return None


def name_of(node: Node | None) -> str:
    """Return the text of the node's field "name"."""
    return text(field(node, "name"))


def parts(node: Node | None) -> list[Node]:
    """Return the node's named children, without comments."""
    found = [child for child in node.named_children if child.type not in COMMENTS] if node else []
    if found and found[-1].type in _STATEMENT_LISTS:
        found[-1:] = parts(found[-1])
    return found


def with_annotations(node: Node) -> list[Node]:
    """Return the node, after those of its annotations that the grammar puts before it."""
    found, previous = [node], node.prev_named_sibling
    while previous and (previous.type in _LEADING_ANNOTATIONS or previous.type in COMMENTS):
        if previous.type not in COMMENTS:
            found.append(previous)
        previous = previous.prev_named_sibling
    return found[::-1]


def walk(node: Node, *, prune: Container[str] = ()) -> Iterator[Node]:
    """Yield the node and its named descendants in order, but none inside a type in `prune`."""
    stack = [node]
    while stack:
        current = stack.pop()
        yield current
        if current is node or current.type not in prune:
            stack.extend(reversed(current.named_children))


def find(node: Node, types: Container[str], *, prune: Container[str] = ()) -> Iterator[Node]:
    """Yield the nodes of `walk` that have one of `types`."""
    return (found for found in walk(node, prune=prune) if found.type in types)


def ancestors(node: Node, *, until: Node | None = None) -> Iterator[Node]:
    """Yield the node's ancestors from its parent outwards, stopping short of `until`."""
    current = node.parent
    while current is not None and current != until and node != until:
        if current.type not in _STATEMENT_LISTS:
            yield current
        current = current.parent


def enclosing_conditions(node: Node) -> str:
    """Return the code of the conditions around the node, joined by spaces."""
    return " ".join(text(field(each, "condition")) for each in ancestors(node)).strip()


def first_error(root: Node) -> Node | None:
    """Return the innermost node of the first syntax error, or None if there is no error."""
    if not root.has_error:
        return None
    node = root
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return node


def unwrap(node: Node) -> Node:
    """Return the expression inside any parentheses, `await` and casts."""
    while _is_wrapper(node) and (inner := parts(node)):
        node = inner[0]
    return node


def _is_wrapper(node: Node) -> bool:
    # Some grammars have a list wherever several values could stand.
    return node.type in _WRAPPERS or (node.child_count == 1 and node.type in _SEQUENCES)


def statements(body: Node | None) -> list[Node]:
    """Return the statements of a body that do something. An expression is its own statement."""
    if body is None:
        return []
    inside = parts(body) if body.type in BLOCKS else [body]
    return [statement for statement in inside if unwrap(statement).type not in _NO_OPS]


def assignment_sides(assignment: Node) -> tuple[Node | None, Node | None]:
    """Return an assignment's target and its value."""
    target = field(assignment, "left", "name", "pattern")
    value = field(assignment, "right", "value")
    inside = parts(assignment)
    if value is None and len(inside) > 1 and any(c.type == "=" for c in assignment.children):
        value = inside[-1]
    return target, value


def tokens(node: Node | None) -> tuple[str, ...]:
    """Return the node's tokens, without comments and without all that a formatter changes."""
    found: list[str] = []
    stack = [node] if node else []
    while stack:
        current = stack.pop()
        kind = current.type
        if kind in STRINGS and current.is_named:
            content = unquoted(current)
            found.append(text(current) if content is None else f'"{content}"')
        elif kind in COMMENTS or kind in (",", ";"):
            continue
        elif current.child_count:
            if kind == "block":
                # Where blocks have no brackets, only this tells a statement inside from one after.
                found.append(f"<{len(statements(current))}>")
            stack.extend(reversed(current.children))
        else:
            found.append(text(current))
    return tuple(found)


def names_in(node: Node | None) -> frozenset[str]:
    """Return every identifier in the node."""
    if node is None:
        return frozenset()
    identifiers = (each for each in walk(node) if "identifier" in each.type)
    return frozenset(text(each) for each in identifiers if not each.named_child_count)
