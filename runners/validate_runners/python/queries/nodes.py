"""The node types of Python, by role. See docs/api/syntax.md."""

NODE_TYPES = {
    "argument_wrappers": "keyword_argument",
    "assertions": "assert_statement",
    "assignments": "assignment",
    "blocks": "block module",
    "calls": "call",
    "classes": "class_definition",
    "collections": "list tuple set dictionary",
    "comments": "comment",
    "conditionals": "if_statement elif_clause",
    "constants": "true false none",
    "decorated": "decorated_definition",
    "decorators": "decorator",
    "functions": "function_definition lambda",
    "handlers": "except_clause",
    "interpolations": "interpolation",
    "jumps": "continue_statement break_statement",
    "loading_imports": "import_statement import_from_statement",
    "loops": "for_statement while_statement",
    "members": "attribute",
    "no_ops": "pass_statement ellipsis string",
    "numbers": "integer float",
    "operations": (
        "binary_operator unary_operator not_operator boolean_operator comparison_operator pair"
        " parenthesized_expression"
    ),
    "pairs": "pair",
    "returns": "return_statement",
    "spreads": "list_splat dictionary_splat parenthesized_list_splat list_splat_pattern",
    "strings": "string",
    "throws": "raise_statement",
    "tries": "try_statement",
    "tuples": "tuple",
    "variable_definitions": "assignment",
    "wrappers": "parenthesized_expression await expression_statement",
}
