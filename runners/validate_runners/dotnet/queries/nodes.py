"""The node types of C#, by role. See docs/api/syntax.md."""

NODE_TYPES = {
    "annotation_lists": "attribute_list",
    "annotations": "attribute",
    "argument_wrappers": "argument attribute_argument",
    "assignments": "assignment_expression variable_declarator",
    "blocks": "block",
    "calls": "invocation_expression",
    "classes": "class_declaration record_declaration interface_declaration",
    "collections": "initializer_expression collection_expression",
    "comments": "comment",
    "conditionals": "if_statement",
    "constants": "null_literal boolean_literal",
    "constructions": "object_creation_expression",
    "declarations": (
        "enum_declaration enum_member_declaration struct_declaration property_declaration"
    ),
    "do_loops": "do_statement",
    "functions": (
        "method_declaration constructor_declaration lambda_expression local_function_statement"
    ),
    "generic_names": "generic_name",
    "handlers": "catch_clause",
    "interpolations": "interpolation",
    "jumps": "continue_statement break_statement",
    "loops": "for_statement foreach_statement while_statement do_statement",
    "members": "member_access_expression",
    "no_ops": "empty_statement",
    "numbers": "integer_literal real_literal",
    "operations": (
        "binary_expression unary_expression prefix_unary_expression parenthesized_expression"
    ),
    "returns": "return_statement",
    "spreads": "spread_element",
    "strings": "string_literal verbatim_string_literal raw_string_literal character_literal",
    "throws": "throw_statement",
    "tries": "try_statement",
    "type_checks": "is_expression is_pattern_expression",
    "variable_definitions": "variable_declarator",
    "wrappers": "parenthesized_expression await_expression as_expression expression_statement",
}
