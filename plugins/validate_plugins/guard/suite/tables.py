"""The rows of cases that a test is run for, whether by its framework or by a loop."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from validate_core.api import syntax
from validate_plugins.guard.suite.bindings import any_value
from validate_plugins.guard.suite.definitions import TestDefinition
from validate_plugins.guard.suite.reachability import LOOPS

_ROW_MARKS = ("InlineData", "TestCase", "DataRow")
_SOURCES = ("parametrize", "expand", "each", "for", "CsvSource", "ValueSource")


@dataclass(frozen=True)
class Table:
    node: syntax.Node
    rows: Sequence[syntax.Node]


@functools.cache
def tables_of(test: TestDefinition) -> Sequence[Table]:
    marks = syntax.decorations(test.function) if test.function else []
    rows = [mark for mark in marks if syntax.chain(mark)[-1].name in _ROW_MARKS]
    values = (any_value(each, test.source) for each in _given(test, marks))
    tables = [
        Table(value, syntax.parts(value)) for value in values if value.type in syntax.COLLECTIONS
    ]
    return [*tables, Table(rows[0], rows)] if rows else tables


def _given(test: TestDefinition, marks: Sequence[syntax.Node]) -> Iterator[syntax.Node]:
    for link in (link for node in (*marks, test.node, *test.groups) for link in syntax.chain(node)):
        if link.name in _SOURCES:
            yield from link.arguments[link.name == "parametrize" :][:1]
            yield from (value for name, value in link.keywords.items() if name != "ids")
    for node in (*syntax.ancestors(test.node), *syntax.find(test.node, LOOPS | syntax.CALLS)):
        if node.type in LOOPS and (over := syntax.field(node, "right", "value")):
            yield over
        elif node.type in syntax.CALLS and syntax.chain(node)[-1].name == "forEach":
            yield from (link.node for link in syntax.chain(node)[-2:-1] if link.node)
