"""The node types of C#, by role. See docs/api/syntax.md."""

NODE_TYPES = {
    "annotation_lists": "attribute_list",
    "annotations": "attribute",
    "argument_wrappers": "argument attribute_argument",
    "array_constructions": "array_creation_expression implicit_array_creation_expression",
    "assignments": "assignment_expression variable_declarator",
    "blocks": "block",
    "calls": "invocation_expression",
    "classes": "class_declaration record_declaration interface_declaration",
    "collections": "initializer_expression collection_expression",
    "comments": "comment",
    "comparisons": "binary_expression",
    "conditional_expressions": "conditional_expression",
    "conditionals": "if_statement",
    "constants": "null_literal boolean_literal",
    "constructions": "object_creation_expression",
    "declarations": (
        "enum_declaration enum_member_declaration struct_declaration property_declaration"
    ),
    "definition_headers": "modifier qualified_name",
    "directives": "preproc_pragma preproc_nullable",
    "do_loops": "do_statement",
    "expression_bodies": "arrow_expression_clause",
    "file_annotation_lists": "global_attribute",
    "functions": (
        "method_declaration constructor_declaration lambda_expression local_function_statement"
    ),
    "generic_names": "generic_name",
    "handlers": "catch_clause",
    "imports": "using_directive",
    "increments": "postfix_unary_expression",
    "interpolations": "interpolation",
    "jumps": "continue_statement break_statement",
    "loops": "for_statement foreach_statement while_statement do_statement",
    "members": "member_access_expression",
    "no_ops": "empty_statement",
    "numbers": "integer_literal real_literal",
    "operations": (
        "binary_expression unary_expression prefix_unary_expression parenthesized_expression"
    ),
    "operator_definitions": "operator_declaration",
    "other_classes": "struct_declaration",
    "pattern_tests": "is_pattern_expression",
    "pattern_wrappers": "constant_pattern argument",
    "preamble": (
        "using_directive preproc_if preproc_region preproc_endregion preproc_line preproc_define"
        " preproc_undef preproc_warning preproc_error"
    ),
    "returns": "return_statement",
    "sequences": "list_pattern",
    "spreads": "spread_element",
    "strings": "string_literal verbatim_string_literal raw_string_literal character_literal",
    "switch_arms": "switch_section switch_expression_arm",
    "throw_expressions": "throw_expression",
    "throws": "throw_statement",
    "tries": "try_statement",
    "type_checks": "is_expression is_pattern_expression",
    "variable_definitions": "variable_declarator",
    "wrappers": "parenthesized_expression await_expression as_expression expression_statement",
}
