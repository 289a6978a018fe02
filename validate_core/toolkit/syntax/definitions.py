"""The tests and the imports that a source file has."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tree_sitter import Node

from validate_core.toolkit.syntax.nodes import field, line_of, names_in, tokens, with_annotations

if TYPE_CHECKING:
    from validate_core.toolkit.syntax.source import Source


@dataclass(frozen=True, eq=False)
class TestDefinition:
    """A test as it is written. One with parameters stands for all its cases."""

    __test__ = False

    source: Source
    name: str
    #: The names of the classes or other groups around it, outermost first, and their nodes.
    suite: tuple[str, ...]
    groups: tuple[Node, ...]
    #: All of it, with its decorations, unless the grammar puts those before it.
    node: Node
    #: None for a test that is only a title.
    function: Node | None

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def line(self) -> int:
        return line_of(field(self.function, "name") or self.node)

    @property
    def lines(self) -> range:
        return range(line_of(with_annotations(self.node)[0]), self.node.end_point[0] + 2)

    @property
    def title(self) -> str:
        return self.source.queries.title_separator.join((*self.suite, self.name))

    @property
    def body(self) -> Node | None:
        return field(self.function, "body")

    @functools.cached_property
    def tokens(self) -> tuple[str, ...]:
        return tuple(token for node in with_annotations(self.node) for token in tokens(node))

    @functools.cached_property
    def body_tokens(self) -> tuple[str, ...]:
        return tokens(self.body)

    @functools.cached_property
    def names(self) -> frozenset[str]:
        """Every identifier in the test."""
        return names_in(self.node)


@dataclass(frozen=True)
class Import:
    """A statement that imports names from one module."""

    node: Node
    module: str
    #: Each name that it binds, with the part of the statement that does so.
    bound: Mapping[str, Node]
