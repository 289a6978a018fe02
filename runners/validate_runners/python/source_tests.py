"""The tests that pytest collects from a file by default, read from its syntax tree."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from validate_core.api import syntax
from validate_runners.python.queries.suite import QUERIES


@dataclass(frozen=True)
class SourceTest:
    #: As in a test's id: "TestCart::test_total".
    name: str
    function: syntax.Node

    @property
    def lines(self) -> range:
        return lines_of(self.function)


def parse(text: str) -> syntax.Node | None:
    """Return the module, or None if it has a syntax error."""
    source = syntax.parse("module.py", text.encode(errors="replace"))
    # Safe: pytest fails on a test file with a syntax error.
    return source.root if source and not source.root.has_error else None


def tests_in(text: str) -> list[SourceTest]:
    """Return the tests in the source code of a module."""
    return list(tests_among(definitions_in(parse(text))))


def definitions_in(scope: syntax.Node | None) -> list[syntax.Node]:
    """Return the functions and classes directly in a module or a class."""
    statements = syntax.parts(syntax.field(scope, "body") or scope)
    undecorated = (syntax.field(each, "definition") or each for each in statements)
    return [node for node in undecorated if node.type.endswith("_definition")]


def tests_among(definitions: Iterable[syntax.Node], prefix: str = "") -> Iterator[SourceTest]:
    """Yield the test functions, and the tests inside the test classes."""
    for node in filter(is_collected, definitions):
        name = prefix + syntax.name_of(node)
        if node.type in syntax.CLASSES:
            yield from tests_among(definitions_in(node), f"{name}::")
        else:
            yield SourceTest(name, node)


def is_collected(definition: syntax.Node) -> bool:
    """Return whether a function is a test, or a class is searched for tests."""
    if definition.type not in syntax.CLASSES:
        return QUERIES.is_test(definition)
    is_named = syntax.name_of(definition).startswith("Test")
    return is_named or any("Test" in base for base in bases_of(definition))


def bases_of(definition: syntax.Node) -> list[str]:
    arguments = syntax.parts(syntax.field(definition, "superclasses"))
    return [syntax.text(each) for each in arguments if each.type != "keyword_argument"]


def with_decorators(node: syntax.Node) -> syntax.Node:
    parent = node.parent
    return parent if parent and parent.type == "decorated_definition" else node


def lines_of(node: syntax.Node) -> range:
    """Return a statement's lines, with its decorators and without any comments at its end."""
    last = node
    while code := [child for child in last.children if child.type not in syntax.COMMENTS]:
        last = code[-1]
    return range(syntax.line_of(with_decorators(node)), last.end_point[0] + 2)
