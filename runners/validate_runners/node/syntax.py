"""The syntax errors and the runnable statements of JavaScript and TypeScript files."""

from __future__ import annotations

from collections.abc import Iterator

from validate_core.api import syntax

_INERT = {"import_statement", "empty_statement", "interface_declaration", "ambient_declaration"}
_INERT |= {"type_alias_declaration"}
_HOLDERS = {"export_statement", "function_declaration", "generator_function_declaration"}
_HOLDERS |= {"class_declaration", "abstract_class_declaration"}


def first_error(path: str, source: bytes) -> int | None:
    """Return the line of the first syntax error, or None."""
    root = _parse(path, source)
    error = syntax.first_error(root) if root else None
    return syntax.line_of(error) if error else None


def statements(path: str, source: bytes) -> Iterator[syntax.Node]:
    """Yield what can be run: no types, imports or bare declarations, but an arrow's value."""
    root = _parse(path, source)
    stack = [root] if root else []
    while stack:
        node = stack.pop()
        if node.type in _INERT:
            continue
        stack += node.named_children
        if node.type.endswith(("_statement", "_declaration")) and node.type not in _HOLDERS:
            yield node
        elif node.type in ("arrow_function", "export_statement"):
            value = syntax.field(node, "body", "value")
            if value and value.type != "statement_block":
                yield value


def code_lines(path: str, source: bytes) -> frozenset[int]:
    """Return the lines on which a runnable statement starts."""
    return frozenset(map(syntax.line_of, statements(path, source)))


def _parse(path: str, source: bytes) -> syntax.Node | None:
    """Parse with the TypeScript grammar, since a JavaScript file may have type annotations too."""
    return syntax.parse_raw(source, ".ts" if path.endswith((".ts", ".mts", ".cts")) else ".tsx")
