"""JavaScript and TypeScript as syntax trees."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

_INERT = {"import_statement", "empty_statement", "interface_declaration", "ambient_declaration"}
_INERT |= {"type_alias_declaration"}
_HOLDERS = {"export_statement", "function_declaration", "generator_function_declaration"}
_HOLDERS |= {"class_declaration", "abstract_class_declaration"}


def parse(path: str, source: bytes) -> Node:
    import tree_sitter_typescript as grammars
    from tree_sitter import Language, Parser

    has_no_jsx = path.endswith((".ts", ".mts", ".cts"))
    grammar = grammars.language_typescript() if has_no_jsx else grammars.language_tsx()
    return Parser(Language(grammar)).parse(source).root_node


def first_error(path: str, source: bytes) -> int | None:
    """The line on which the source stops making sense."""
    node = parse(path, source)
    while node.has_error and (inner := next((c for c in node.children if c.has_error), None)):
        node = inner
    return node.start_point[0] + 1 if node.has_error else None


def statements(path: str, source: bytes) -> Iterator[Node]:
    """What can be run: no types, imports or bare declarations. An arrow's value counts as one."""
    waiting = [parse(path, source)]
    while waiting:
        node = waiting.pop()
        if node.type in _INERT:
            continue
        waiting += node.named_children
        if node.type.endswith(("_statement", "_declaration")) and node.type not in _HOLDERS:
            yield node
        elif node.type in ("arrow_function", "export_statement"):
            value = node.child_by_field_name("body") or node.child_by_field_name("value")
            yield from [value] if value and value.type != "statement_block" else []


def code_lines(path: str, source: bytes) -> frozenset[int]:
    return frozenset(node.start_point[0] + 1 for node in statements(path, source))
