"""Syntax trees of source files in any registered language. See docs/api/syntax.md."""

from tree_sitter import Node

from validate_core.toolkit.syntax.assertions import AssertionQueries, Obstacle
from validate_core.toolkit.syntax.calls import Link, chain, decorations, dotted, enclosing_names
from validate_core.toolkit.syntax.definitions import Import, TestDefinition
from validate_core.toolkit.syntax.marks import Mark, MarkKind, MarkQueries
from validate_core.toolkit.syntax.mocks import MockQueries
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
    enclosing_conditions,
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
    with_annotations,
)
from validate_core.toolkit.syntax.outcomes import OutcomeQueries, OutcomeRewrite
from validate_core.toolkit.syntax.parsing import MAX_BYTES, can_parse, parse, parse_raw
from validate_core.toolkit.syntax.source import MAX_DEPTH, Source
from validate_core.toolkit.syntax.suite import SuiteQueries
from validate_core.toolkit.syntax.values import is_constant, number, operator, string, truth
from validate_core.toolkit.syntax.variables import assigned_value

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
    "AssertionQueries",
    "Import",
    "Link",
    "Mark",
    "MarkKind",
    "MarkQueries",
    "MockQueries",
    "Node",
    "Obstacle",
    "OutcomeQueries",
    "OutcomeRewrite",
    "Source",
    "SuiteQueries",
    "TestDefinition",
    "ancestors",
    "assigned_value",
    "assignment_sides",
    "can_parse",
    "chain",
    "decorations",
    "dotted",
    "enclosing_conditions",
    "enclosing_names",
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
    "with_annotations",
]
