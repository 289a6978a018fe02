"""How Rust's syntax trees divide into statements."""

from __future__ import annotations

from validate_core.api import StatementRules, syntax
from validate_runners.rust import attributes


class RustStatements(StatementRules):
    blocks = ("block", "match_block")
    member_lists = ("declaration_list",)
    clauses = ("function_item", "match_arm", "else_clause")
    inert = (
        *("line_comment", "block_comment", "attribute_item", "inner_attribute_item"),
        *("visibility_modifier", "empty_statement", "use_declaration", "extern_crate_declaration"),
        *("struct_item", "enum_item", "union_item", "type_item", "associated_type"),
        *("const_item", "static_item", "function_signature_item", "foreign_mod_item"),
        "macro_definition",
    )
    holders = ("mod_item", "impl_item", "trait_item")
    functions = ("function_item",)
    decisions = ("if_expression", "while_expression", "&&")

    def is_inert(self, node: syntax.Node, parent: syntax.Node) -> bool:
        if parent.type in self.holders:
            return node.type not in self.member_lists
        if node.type in self.inert:
            return True
        # Inline tests are no new code of the product.
        is_item = node.type == "function_item" or node.type in self.holders
        return is_item and attributes.is_only_for_tests(node)
