"""How Java's syntax trees divide into statements."""

from __future__ import annotations

from validate_core.api import StatementRules


class JavaStatements(StatementRules):
    blocks = ("block", "constructor_body", "switch_block")
    member_lists = ("class_body", "interface_body", "enum_body_declarations")
    clauses = ("catch_clause", "finally_clause", "switch_rule")
    inert = (
        *("line_comment", "block_comment", "annotation", "marker_annotation"),
        *("public", "private", "protected"),
        *("package_declaration", "import_declaration", "module_declaration"),
        *("annotation_type_declaration", "constant_declaration"),
    )
    holders = ("interface_declaration", "switch_block_statement_group")
    header_lists = ("extends_interfaces", "permits", "type_parameters")
    members = ("method_declaration", "field_declaration")
    bodies = ("block", "=")
    annotation_lists = ("modifiers",)
    functions = ("method_declaration", "constructor_declaration", "compact_constructor_declaration")
    decisions = (
        *("if_statement", "for_statement", "enhanced_for_statement", "while_statement"),
        *("do_statement", "ternary_expression", "case", "&&", "||"),
    )
