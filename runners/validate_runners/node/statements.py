"""How JavaScript's syntax trees divide into statements."""

from __future__ import annotations

from typing import TYPE_CHECKING

from validate_core.api import StatementRules

if TYPE_CHECKING:
    from tree_sitter import Node


class JavaScriptStatements(StatementRules):
    blocks = ("statement_block", "switch_body")
    member_lists = ("class_body", "interface_body")
    containers = holders = ("internal_module", "module")
    clauses = ("else_clause", "catch_clause", "finally_clause", "switch_case", "switch_default")
    function_values = ("arrow_function", "function_expression", "generator_function")
    inert = (
        *("comment", "hash_bang_line", "empty_statement", "import_statement", "export"),
        *("interface_declaration", "type_alias_declaration", "ambient_declaration"),
        *("function_signature", "method_signature", "abstract_method_signature"),
        *("index_signature", "implements_clause", "type_parameters", "type_arguments"),
        *("type_annotation", "type_predicate_annotation", "asserts_annotation"),
        *("accessibility_modifier", "override_modifier", "readonly"),
    )
    members = ("public_field_definition", "field_definition")
    bodies = ("=", "decorator")
    functions = (
        *function_values,
        *("function_declaration", "generator_function_declaration", "method_definition"),
    )
    decisions = ("if_statement", "ternary_expression", "switch_case", "&&", "||", "??")
    wiring = StatementRules.wiring + (
        rb"|module \. exports = .*|(module \. )?exports \. \w+ = \w+"
        rb"|(const|let|var) [^=]+ = require \( \S+ \)"
    )

    def is_inert(self, node: Node, parent: Node) -> bool:
        return super().is_inert(node, parent) or _is_erased(node, parent)


def _is_erased(node: Node, parent: Node) -> bool:
    """Return whether `node` leaves no statement once TypeScript and modules are compiled."""
    if node.type == "export_statement":
        return any(child.type in ("export_clause", "from") for child in node.children)
    if node.type == "enum_declaration":
        return node.children[0].type == "const"
    if parent.type in ("as_expression", "satisfies_expression", "non_null_expression"):
        return node.start_byte > parent.start_byte
    marks = (("?", "optional_parameter"), ("default", "export_statement"))
    return (node.type, parent.type) in marks
