"""One parsed file: its definitions, its lines of code, and which of them are new."""

from __future__ import annotations

import bisect
import functools
import re
from collections.abc import Callable, Iterator, Sequence

from validate_core.api import Location, SourceQueries, syntax
from validate_runners.source import tokens


class CodeFile:
    def __init__(
        self,
        source: syntax.Source,
        queries: SourceQueries,
        new_lines: Callable[[], frozenset[int]],
        whole_text: Callable[[], str],
    ) -> None:
        self.source = source
        self.path = source.path
        self.queries = queries
        self._new_lines = new_lines
        #: With the template, if its code is only a part of it.
        self.whole_text = whole_text

    @functools.cached_property
    def tests(self) -> frozenset[syntax.Node]:
        """The tests that stand among the product's code."""
        return frozenset(self.source.queries.test_regions(self.source))

    @functools.cached_property
    def flaws(self) -> Sequence[syntax.Node]:
        """The parts that the grammar could not read."""
        found, pending = [], [self.source.root]
        while pending:
            node = pending.pop()
            if not (node.is_error or node.is_missing):
                pending += (c for c in node.children[::-1] if c.has_error and c not in self.tests)
            elif not self.queries.is_prose(node):
                found.append(node)
        return [*found, *self.source.too_deep]

    @functools.cached_property
    def definitions(self) -> Sequence[syntax.Node]:
        """Its classes and functions, and the lambdas that are in no function."""
        return list(self._definitions())

    @functools.cached_property
    def functions(self) -> Sequence[syntax.Node]:
        """The definitions that have code to run."""
        queries = self.queries
        return [d for d in self.definitions if d.type not in queries.classes and queries.body(d)]

    @functools.cached_property
    def code_lines(self) -> Sequence[int]:
        """In order, the lines that are not blank and hold more than a comment."""
        return tokens.lines_of(self.tokens())

    @functools.cached_property
    def new_lines(self) -> Sequence[int]:
        return sorted(self._new_lines())

    @functools.cached_property
    def lines(self) -> Sequence[str]:
        return self.source.content.decode(errors="replace").split("\n")

    @property
    def is_tooling(self) -> bool:
        """Whether it is a tool's settings, or otherwise no part of what ships."""
        language = self.source.language
        stem = self.path.rpartition("/")[2].rpartition(".")[0]
        queries = language.product_queries
        return bool(
            re.fullmatch(rf"{language.layout.tooling}|.*\.conf", stem)
            or (queries and re.search(queries.non_product_files, self.path))
        )

    def nodes(self) -> Iterator[syntax.Node]:
        """Yield its named nodes in order, but none of its tests and none inside a comment."""
        pending = [self.source.root]
        while pending:
            node = pending.pop()
            if node not in self.tests:
                yield node
                pending += () if self.queries.is_prose(node) else node.named_children[::-1]

    def tokens(self) -> list[tokens.Token]:
        """Return its tokens, which are too many to keep for a whole project."""
        return tokens.read(self.source, self.queries, self.tests)

    def place(self, definition: syntax.Node) -> Location:
        return Location(self.path, self._first_line(definition))

    def title(self, definition: syntax.Node) -> str:
        name = syntax.quote(self.queries.name(definition), 80)
        if not name:
            return "an unnamed function"
        owner = self.queries.owner(definition)
        return f"{owner}.{name}" if owner else name

    def code_lines_in(self, definition: syntax.Node) -> int:
        return self._count(self.code_lines, definition)

    def is_new(self, definition: syntax.Node) -> bool:
        return self._count(self.new_lines, definition) > 0

    def _first_line(self, definition: syntax.Node) -> int:
        """Some grammars begin a definition at its annotations."""
        return syntax.line_of(syntax.field(definition, "name") or definition)

    def _count(self, lines: Sequence[int], definition: syntax.Node) -> int:
        last = bisect.bisect_right(lines, definition.end_point[0] + 1)
        return last - bisect.bisect_left(lines, self._first_line(definition))

    def _definitions(self) -> Iterator[syntax.Node]:
        queries, tests = self.queries, self.tests
        pending = [(self.source.root, False)]
        while pending:
            node, is_in_function = pending.pop()
            kind = node.type
            if tests and node in tests:
                continue
            if kind in queries.classes:
                yield node
            elif kind in queries.functions or (kind in queries.lambdas and not is_in_function):
                yield node
                is_in_function = is_in_function or queries.body(node) is not None
            pending += [(c, is_in_function) for c in node.named_children[::-1] if c.child_count]
