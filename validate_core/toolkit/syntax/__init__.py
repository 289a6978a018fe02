"""Syntax trees of source files in any registered language. See docs/api/syntax.md."""

from tree_sitter import Node

from validate_core.toolkit.syntax.calls import Link, chain, decorations, dotted
from validate_core.toolkit.syntax.node_roles import (
    ASSIGNMENTS,
    BLOCKS,
    CALLS,
    CLASSES,
    COLLECTIONS,
    COMMENTS,
    FUNCTIONS,
    STRINGS,
    node_types,
)
from validate_core.toolkit.syntax.nodes import (
    ancestors,
    assignment_sides,
    field,
    find,
    first_error,
    line_of,
    name_of,
    names_in,
    parts,
    quote,
    statements,
    text,
    tokens,
    unwrap,
    walk,
)
from validate_core.toolkit.syntax.parsing import MAX_BYTES, can_parse, parse, parse_raw
from validate_core.toolkit.syntax.source import MAX_DEPTH, Source
from validate_core.toolkit.syntax.values import is_constant, number, operator, string, truth

__all__ = [
    "ASSIGNMENTS",
    "BLOCKS",
    "CALLS",
    "CLASSES",
    "COLLECTIONS",
    "COMMENTS",
    "FUNCTIONS",
    "MAX_BYTES",
    "MAX_DEPTH",
    "STRINGS",
    "Link",
    "Node",
    "Source",
    "ancestors",
    "assignment_sides",
    "can_parse",
    "chain",
    "decorations",
    "dotted",
    "field",
    "find",
    "first_error",
    "is_constant",
    "line_of",
    "name_of",
    "names_in",
    "node_types",
    "number",
    "operator",
    "parse",
    "parse_raw",
    "parts",
    "quote",
    "statements",
    "string",
    "text",
    "tokens",
    "truth",
    "unwrap",
    "walk",
]
