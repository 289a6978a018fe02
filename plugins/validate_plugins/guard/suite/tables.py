"""The rows of cases that a test is run for, whether by its framework or by a loop."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from validate_core.api import syntax
from validate_plugins.guard.suite.node_kinds import LOOPS

_ARRAY_CONSTRUCTIONS = syntax.node_types("array_constructions")
_LOOPS_AND_CALLS = syntax.node_types("loops", "calls")


@dataclass(frozen=True)
class CaseTable:
    node: syntax.Node
    rows: Sequence[syntax.Node]


@functools.cache
def tables_of(test: syntax.TestDefinition) -> Sequence[CaseTable]:
    """Return the test's tables that are written out in its file."""
    decorations = syntax.decorations(test.function) if test.function else []
    tables = []
    for candidate in (*_given_to_framework(test, decorations), *_looped_over(test)):
        value = syntax.assigned_value(candidate, test.source)
        if value.type in _ARRAY_CONSTRUCTIONS:
            value = syntax.parts(value)[-1]
        if value.type in syntax.COLLECTIONS:
            tables.append(CaseTable(value, syntax.parts(value)))
    row_names = test.source.queries.row_decorations
    if rows := [each for each in decorations if syntax.chain(each)[-1].name in row_names]:
        tables.append(CaseTable(rows[0], rows))
    return tables


def _given_to_framework(
    test: syntax.TestDefinition, decorations: Sequence[syntax.Node]
) -> Iterator[syntax.Node]:
    for node in (*decorations, test.node, *test.groups):
        for link in syntax.chain(node):
            yield from test.source.queries.table_arguments(link)


def _looped_over(test: syntax.TestDefinition) -> Iterator[syntax.Node]:
    for node in (*syntax.ancestors(test.node), *syntax.find(test.node, _LOOPS_AND_CALLS)):
        if node.type in LOOPS and (items := syntax.field(node, "right", "value")):
            yield items
        elif node.type in syntax.CALLS:
            *receiver, last = syntax.chain(node)
            if last.name == "forEach" and receiver and receiver[-1].node:
                yield receiver[-1].node
