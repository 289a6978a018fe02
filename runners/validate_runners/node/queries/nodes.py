"""The node types of JavaScript and TypeScript, by role. See docs/api/syntax.md."""

NODE_TYPES = {
    "assignments": "assignment_expression variable_declarator",
    "blocks": "statement_block program",
    "calls": "call_expression",
    "classes": "class_declaration interface_declaration",
    "collections": "array object",
    "comments": "comment",
    "comparisons": "binary_expression",
    "conditional_expressions": "ternary_expression",
    "conditionals": "if_statement",
    "constants": "true false null undefined",
    "constructions": "new_expression",
    "declarations": "enum_declaration export_specifier",
    "decorators": "decorator",
    "definition_headers": "formal_parameters",
    "do_loops": "do_statement",
    "functions": (
        "function_declaration function_expression arrow_function generator_function"
        " generator_function_declaration method_definition"
    ),
    "handlers": "catch_clause",
    "imports": "import_statement lexical_declaration variable_declaration",
    "increments": "augmented_assignment_expression update_expression",
    "interpolations": "template_substitution",
    "jumps": "continue_statement break_statement",
    "loading_imports": "import_statement",
    "loops": "for_statement for_in_statement while_statement do_statement",
    "mappings": "object",
    "members": "member_expression",
    "no_ops": "empty_statement string",
    "numbers": "number",
    "operations": "pair binary_expression unary_expression parenthesized_expression",
    "other_classes": "class abstract_class_declaration",
    "pairs": "pair",
    "preamble": "hash_bang_line import_statement",
    "property_names": "property_identifier",
    "regexes": "regex",
    "returns": "return_statement",
    "self_references": "this super",
    "shorthand_properties": "shorthand_property_identifier",
    "spreads": "spread_element",
    "strings": "string template_string",
    "subscripts": "subscript_expression",
    "switch_arms": "switch_case",
    "throws": "throw_statement",
    "tries": "try_statement",
    "variable_definitions": "variable_declarator",
    "wrappers": (
        "parenthesized_expression await_expression non_null_expression as_expression"
        " satisfies_expression expression_statement"
    ),
}
