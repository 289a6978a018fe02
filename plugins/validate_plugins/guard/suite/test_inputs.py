"""The literals that a test passes to the code, and the functions that it calls."""

from __future__ import annotations

import functools
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from validate_core.api import syntax
from validate_plugins.guard.lookup import Lookup
from validate_plugins.guard.suite.assertions import assertions_in
from validate_plugins.guard.suite.tables import tables_of

_LITERAL = re.compile(r'"|-?\.?\d|(None|null|[tT]rue|[fF]alse)$')
_ASSERTING = re.compile(r"(?i)assert|expect|equal|^to[A-Z]|raises")


@functools.cache
def inputs_of(test: syntax.TestDefinition) -> frozenset[str]:
    """Return the literals in the test's body, without expected values and failure messages."""
    subjects_by_node: dict[syntax.Node, list[syntax.Node]] = {}
    for assertion in assertions_in(test.body, test.source):
        subjects = subjects_by_node.setdefault(assertion.node, [])
        if assertion.subject:
            subjects.append(assertion.subject)
    inputs = Counter(_literal_tokens(test.body_tokens))
    for node, subjects in subjects_by_node.items():
        not_inputs = Counter(_literal_tokens(syntax.tokens(node)))
        for run in subjects or syntax.find(node, syntax.FUNCTIONS, prune=syntax.FUNCTIONS):
            not_inputs -= Counter(_literal_tokens(syntax.tokens(run)))
        inputs.subtract(not_inputs)
    return frozenset(literal for literal, count in inputs.items() if count > 0)


@functools.cache
def literals_of(test: syntax.TestDefinition) -> frozenset[str]:
    """Return the literals in the test's body and in its tables."""
    tokens = list(test.body_tokens)
    for table in tables_of(test):
        for row in table.rows:
            tokens += syntax.tokens(row)
    return _literals_among(tokens)


@functools.cache
def body_literals_of(test: syntax.TestDefinition) -> frozenset[str]:
    return _literals_among(test.body_tokens)


@functools.cache
def row_literals_of(test: syntax.TestDefinition) -> Lookup[frozenset[str]]:
    """Return the literals of each row of the test's tables, indexed by literal."""
    rows = (_literals_among(syntax.tokens(row)) for table in tables_of(test) for row in table.rows)
    return Lookup(rows, lambda literals: literals)


@functools.cache
def subjects_of(test: syntax.TestDefinition) -> frozenset[tuple[str, ...]]:
    """Return the tokens of each expression that the test itself asserts on."""
    return frozenset(syntax.tokens(each.subject) for each in assertions_in(test.body, test.source))


@functools.cache
def calls_in(test: syntax.TestDefinition) -> frozenset[str]:
    """Return the names of the functions that the test calls, without assertions."""
    calls = syntax.find(test.body or test.node, syntax.CALLS)
    names = (syntax.chain(call)[-1].name for call in calls)
    return frozenset(name for name in names if not _ASSERTING.search(name))


def _literals_among(tokens: Sequence[str]) -> frozenset[str]:
    # A table may hold each row in one string, with commas between its cells.
    cells = []
    for token in tokens:
        if token.startswith('"') and "," in token:
            for cell in token.strip('"').split(","):
                cells += [cell.strip(), f'"{cell.strip()}"']
    return frozenset([*_literal_tokens(tokens), *_literal_tokens(cells)])


def _literal_tokens(tokens: Sequence[str]) -> Iterator[str]:
    """Yield the literals among `tokens`, with their signs."""
    for previous, token in zip(("", *tokens), tokens, strict=False):
        if _LITERAL.match(token):
            yield f"-{token}" if previous == "-" else token
        elif previous + token == "[]":
            yield "[]"
