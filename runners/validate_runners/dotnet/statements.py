"""How C#'s syntax trees divide into statements."""

from __future__ import annotations

from typing import TYPE_CHECKING

from validate_core.api import StatementRules

if TYPE_CHECKING:
    from tree_sitter import Node

#: With no body these run in a class, where the compiler writes one, but not in an interface.
_PROPERTIES = {"property_declaration", "indexer_declaration", "event_declaration"}


class CSharpStatements(StatementRules):
    blocks = ("block", "switch_body")
    member_lists = ("declaration_list",)
    clauses = ("catch_clause", "finally_clause", "switch_section")
    fragments = ("variable_declaration",)
    inert = (
        *("comment", "attribute_list", "global_attribute", "using_directive"),
        *("public", "private", "protected", "internal"),
        *("enum_declaration", "delegate_declaration", "extern_alias_directive"),
        *("preproc_region", "preproc_endregion", "preproc_pragma", "preproc_nullable"),
    )
    holders = (
        *("namespace_declaration", "file_scoped_namespace_declaration", "interface_declaration"),
        *("class_declaration", "struct_declaration", "global_statement"),
        *("preproc_if", "preproc_elif", "preproc_else", "preproc_endif"),
    )
    header_lists = ("base_list", "type_parameter_list")
    members = ("method_declaration", "field_declaration", "event_field_declaration")
    bodies = ("block", "arrow_expression_clause", "=")
    annotation_lists = ("attribute_list",)
    functions = (
        *("method_declaration", "constructor_declaration", "local_function_statement"),
        *("operator_declaration", "accessor_declaration"),
    )
    decisions = (
        *("if_statement", "for_statement", "foreach_statement", "while_statement", "do_statement"),
        *("conditional_expression", "switch_expression_arm", "case", "&&", "||", "??"),
    )

    def is_inert(self, node: Node, parent: Node) -> bool:
        if node.type in self.members and _has_modifier(node, b"const"):
            return True
        if node.type in _PROPERTIES:
            owner = parent.parent
            is_in_interface = owner is not None and owner.type == "interface_declaration"
            is_abstract = is_in_interface or _has_modifier(node, b"abstract")
            return is_abstract and not self.has_body(node)
        return super().is_inert(node, parent)

    def is_holder(self, node: Node) -> bool:
        # A class with a primary constructor runs.
        return super().is_holder(node) and all(c.type != "parameter_list" for c in node.children)


def _has_modifier(member: Node, word: bytes) -> bool:
    return any(child.type == "modifier" and child.text == word for child in member.children)
