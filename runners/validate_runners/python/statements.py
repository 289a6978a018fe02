"""How Python's syntax trees divide into statements."""

from __future__ import annotations

from typing import TYPE_CHECKING

from validate_core.api import StatementRules

if TYPE_CHECKING:
    from tree_sitter import Node


class PythonStatements(StatementRules):
    blocks = ("block",)
    containers = ("class_definition", "module")
    clauses = ("elif_clause", "else_clause", "except_clause", "finally_clause", "case_clause")
    inert = ("comment", "type_parameter", "line_continuation", "->")
    holders = ("decorated_definition",)
    functions = ("function_definition",)
    decisions = ("if_statement", "elif_clause", "for_statement", "while_statement", "case_clause")
    wiring = StatementRules.wiring + rb"|__all__ .*"

    def is_inert(self, node: Node, parent: Node) -> bool:
        return super().is_inert(node, parent) or _is_annotation(node, parent)


def _is_annotation(node: Node, parent: Node) -> bool:
    if node.type == ":":
        return parent.type in ("typed_parameter", "typed_default_parameter", "assignment")
    # An annotation with a call in it runs, as `Annotated[int, Field(gt=0)]` does.
    return node.type == "type" and b"(" not in (node.text or b"")
