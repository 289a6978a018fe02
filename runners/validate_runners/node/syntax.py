"""The syntax errors and what can run in JavaScript and TypeScript files."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from validate_core.api import syntax
from validate_runners.node.statements import JavaScriptStatements

_INERT = {"import_statement", "empty_statement", "interface_declaration", "ambient_declaration"}
_INERT |= {"type_alias_declaration"}
_HOLDERS = {"export_statement", "function_declaration", "generator_function_declaration"}
_HOLDERS |= {"class_declaration", "abstract_class_declaration"}
#: Says how often the code at a byte offset ran.
_Runs = Callable[[int], int]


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


def functions(path: str, source: bytes, runs: _Runs) -> Iterator[tuple[int, int]]:
    """Yield each function's line, and how often it was called."""
    for node in _nodes(path, source):
        if node.type in JavaScriptStatements.functions and (body := syntax.field(node, "body")):
            # Its body may be another function, so the count is taken just before that.
            yield syntax.line_of(syntax.field(node, "name") or node), runs(body.start_byte - 1)


def branches(path: str, source: bytes, runs: _Runs) -> Iterator[tuple[int, int]]:
    """Yield each branch's line, and how often it was taken."""
    for node in _nodes(path, source):
        yield from ((syntax.line_of(node), count) for count in _ways(node, runs))


def _ways(node: syntax.Node, runs: _Runs) -> list[int]:
    then, otherwise = syntax.field(node, "consequence"), syntax.field(node, "alternative")
    if node.type == "if_statement" and then:
        taken = runs(then.start_byte)
        return [taken, runs(node.start_byte) - taken]
    if node.type == "switch_body":
        cases = (each for each in node.named_children if each.type != "comment")
        return [runs((syntax.field(case, "body") or case).start_byte) for case in cases]
    # An operand may be a function, which has a count of its own. Its operator has not.
    if node.type == "ternary_expression" and then and otherwise:
        return [runs(then.start_byte - 1), runs(otherwise.start_byte - 1)]
    left, right = syntax.field(node, "left"), syntax.field(node, "right")
    if left and right and _is_logical(node):
        return [*(() if _is_logical(left) else [runs(left.start_byte)]), runs(right.start_byte - 1)]
    return []


def _is_logical(node: syntax.Node) -> bool:
    operator = syntax.field(node, "operator")
    return bool(operator and operator.type in ("&&", "||", "??"))


def _nodes(path: str, source: bytes) -> Iterator[syntax.Node]:
    root = _parse(path, source)
    stack = [root] if root else []
    while stack:
        node = stack.pop()
        stack += node.named_children
        yield node


def _parse(path: str, source: bytes) -> syntax.Node | None:
    """Parse with the TypeScript grammar, since a JavaScript file may have type annotations too."""
    return syntax.parse_raw(source, ".ts" if path.endswith((".ts", ".mts", ".cts")) else ".tsx")
