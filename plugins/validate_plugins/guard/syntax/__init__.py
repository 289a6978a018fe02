"""Syntax trees of the changed files, on both sides of the change, and the tests in them.

    for edit in review.shared(edits):
        if edit.after and not is_test(edit.file.path, review.change):
            for node in find(edit.after.root, CALLS):
                names = [link.name for link in chain(node)]

Every language gives tree-sitter nodes, and a file with syntax errors still gives a tree.
"""

from validate_plugins.guard.syntax.calls import CALLS, Link, chain, decorations, dotted
from validate_plugins.guard.syntax.edits import Edit, edits, is_test
from validate_plugins.guard.syntax.nodes import (
    CLASSES,
    COMMENTS,
    FUNCTIONS,
    STRINGS,
    Node,
    ancestors,
    field,
    find,
    first_line,
    is_constant,
    line_of,
    name_of,
    names_in,
    number,
    parts,
    quote,
    statements,
    string,
    text,
    tokens,
    truth,
    unwrap,
    walk,
)
from validate_plugins.guard.syntax.source import Language, Source, language_of, parse
from validate_plugins.guard.syntax.tests import TestDef, tests_in

__all__ = [
    "CALLS",
    "CLASSES",
    "COMMENTS",
    "FUNCTIONS",
    "STRINGS",
    "Edit",
    "Language",
    "Link",
    "Node",
    "Source",
    "TestDef",
    "ancestors",
    "chain",
    "decorations",
    "dotted",
    "edits",
    "field",
    "find",
    "first_line",
    "is_constant",
    "is_test",
    "language_of",
    "line_of",
    "name_of",
    "names_in",
    "number",
    "parse",
    "parts",
    "quote",
    "statements",
    "string",
    "tests_in",
    "text",
    "tokens",
    "truth",
    "unwrap",
    "walk",
]
