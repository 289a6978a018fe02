"""The rows of a settings file that is written as code."""

from __future__ import annotations

from collections.abc import Iterator

from validate_core.api import settings, syntax

_PAIRS = syntax.node_types("pairs")
_MEMBERS = syntax.node_types("members")
_OPERATIONS = syntax.node_types("operations")
_IMPORTS = syntax.node_types("loading_imports")
_CONTAINERS = syntax.node_types("collections", "blocks")


def code_rows(path: str, content: str) -> Iterator[settings.Row]:
    """Yield a row for each literal and name, under the keys and calls around it."""
    source = syntax.parse(path, content.encode())
    stack: list[tuple[syntax.Node, tuple[str, ...]]] = [(source.root, ())] if source else []
    while stack:
        node, keys = stack.pop()
        parts = syntax.parts(node)
        if node.type in _PAIRS and len(parts) == 2:
            key = syntax.string(parts[0]) or syntax.text(parts[0])
            stack.append((parts[1], (*keys, key)))
        elif node.type in syntax.STRINGS:
            yield settings.Row(keys, syntax.string(node) or "", syntax.line_of(node))
        elif not parts or node.type in _MEMBERS or _is_unary_operation(node):
            if node.type not in _CONTAINERS and node.type != "arguments":
                yield settings.Row(keys, syntax.quote(node), syntax.line_of(node))
        elif node.type not in _IMPORTS:
            # The arguments of a call such as `globalIgnores(...)` are a list of exclusions.
            if node.type in syntax.CALLS and "gnore" in syntax.text(parts[0]):
                keys, parts = (*keys, "ignores"), parts[1:]
            stack.extend((part, keys) for part in reversed(parts))


def _is_unary_operation(node: syntax.Node) -> bool:
    return node.type in _OPERATIONS and node.child_count == 2
