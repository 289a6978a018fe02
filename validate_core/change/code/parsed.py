"""Statements read from a syntax tree, for the languages that have a grammar."""

from __future__ import annotations

import itertools
import posixpath
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from validate_core.change.code.statement import Statement
from validate_core.change.diff import tokens_of
from validate_core.host.statement_rules import StatementRules
from validate_core.lazy import lazy_imports

if TYPE_CHECKING:
    from tree_sitter import Node

with lazy_imports():
    from validate_core.toolkit import syntax

# Anything larger is generated or data.
_MAX_BYTES = 2_000_000
_DEFINITIONS = ("_definition", "_declaration")


class _Visit(NamedTuple):
    node: Node
    parent: Node
    #: The statement that the text around the node belongs to.
    owner: Statement | None
    depth: int


class _Boundary(NamedTuple):
    """The source from here to the next boundary belongs to `owner`."""

    offset: int
    line: int
    owner: Statement | None


def statements(path: str, source: bytes, rules: StatementRules) -> list[Statement] | None:
    """Return the statements, or None if there is no grammar or the file has syntax errors."""
    root = _parse(path, source, rules)
    if root is None:
        return None
    texts: dict[Statement, list[bytes]] = defaultdict(list)
    for owner, number, text in _pieces(root, source, rules):
        texts[owner].append(text)
        if owner.lines[-1:] != [number]:
            owner.lines.append(number)
    for statement, parts in texts.items():
        statement.tokens = tokens_of(b"\n".join(parts))
    return [statement for statement in texts if statement.tokens]


def is_inert_file(path: str, source: bytes, rules: StatementRules) -> bool:
    root = _parse(path, source, rules)
    if root is None:
        return False
    return not any(tokens_of(text) for _, _, text in _pieces(root, source, rules))


def _parse(path: str, source: bytes, rules: StatementRules) -> Node | None:
    if not rules.blocks or len(source) > _MAX_BYTES:
        return None
    root = syntax.parse_raw(source, posixpath.splitext(path)[1])
    # Safe: the file is then read by its brackets, where all but plain comments is code.
    return None if root is None or root.has_error else root


def _pieces(
    root: Node, source: bytes, rules: StatementRules
) -> Iterator[tuple[Statement, int, bytes]]:
    """Yield the code that can run, a line at a time, with its statement and line number."""
    for boundary, following in itertools.pairwise(_boundaries(root, rules)):
        if boundary.owner is None:
            continue
        lines = source[boundary.offset : following.offset].split(b"\n")
        for number, text in enumerate(lines, boundary.line):
            # A lone comma only separates two methods of an object.
            if text.strip() not in (b"", b","):
                yield boundary.owner, number, text


def _boundaries(root: Node, rules: StatementRules) -> Iterator[_Boundary]:
    """Yield each place where the source passes from one statement to another, or to none."""
    waiting: list[_Visit | _Boundary] = [_Visit(c, root, None, 0) for c in reversed(root.children)]
    while waiting:
        step = waiting.pop()
        if isinstance(step, _Boundary):
            yield step
            continue
        node, parent, outer, depth = step
        line = node.start_point[0] + 1
        is_inert = rules.is_inert(node, parent)
        owner = None if is_inert else _owner(step, rules)
        if owner is not outer:
            yield _Boundary(node.start_byte, line, owner)
            waiting.append(_Boundary(node.end_byte, node.end_point[0] + 1, outer))
        elif owner and line > parent.start_point[0] + 1:
            owner.continues.setdefault(line, parent.start_point[0] + 1)
        if is_inert or not node.child_count:
            continue
        if owner and not owner.name:
            owner.name = _name_defined(node, rules)
        depth += node.type in rules.blocks and parent.type not in rules.containers
        waiting += (_Visit(child, node, owner, depth) for child in reversed(node.children))


def _owner(visit: _Visit, rules: StatementRules) -> Statement | None:
    """Return the statement that a node belongs to, which is new if the node starts one."""
    node, kind = visit.node, visit.node.type
    if kind in rules.blocks or kind in rules.member_lists or rules.is_holder(node):
        return None
    if not node.is_named or kind in rules.fragments:
        return visit.owner
    if visit.owner is None or kind in rules.clauses or kind.endswith(("_statement", *_DEFINITIONS)):
        return Statement(visit.depth, node.end_point[0] + 1)
    return visit.owner


def _name_defined(node: Node, rules: StatementRules) -> str:
    """Return the name in `def name`, `class Name`, `void name()` or `const name = () =>`."""
    if node.type == "variable_declarator":
        value = node.child_by_field_name("value")
        defines = value is not None and value.type in rules.function_values
    else:
        defines = node.type.endswith(_DEFINITIONS) or node.type in rules.clauses
        defines = defines and node.child_by_field_name("body") is not None
    name = node.child_by_field_name("name") if defines else None
    return name.text.decode("utf-8", "replace") if name and name.text else ""
