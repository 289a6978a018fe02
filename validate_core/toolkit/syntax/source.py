"""One version of one source file, parsed when its tree is first asked for."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import tree_sitter

from validate_core.host.languages import Language
from validate_core.toolkit.syntax.suite import SuiteQueries

MAX_DEPTH = 250
_PLACEHOLDER_SIZE = 30


@dataclass(frozen=True, eq=False)
class Source:
    """A source file. Two are equal only if they are the same object, so one can key a cache."""

    path: str
    language: Language
    #: In UTF-8, which the offsets of its nodes count in.
    content: bytes
    _grammar: tree_sitter.Language

    @functools.cached_property
    def queries(self) -> SuiteQueries:
        """Its language's queries for tests. The defaults find no test."""
        return self.language.suite_queries or SuiteQueries()

    @functools.cached_property
    def root(self) -> tree_sitter.Node:
        """The tree, with a placeholder for each part so deep that reading it takes minutes."""
        if not self.too_deep:
            return self._full_tree
        content = bytearray(self._parsable)
        for node in self.too_deep:
            content[node.start_byte : node.end_byte] = _placeholder(node.text or b"")
        return self._parse(bytes(content))

    @functools.cached_property
    def too_deep(self) -> Sequence[tree_sitter.Node]:
        """The parts that `root` leaves out."""
        level = [self._full_tree]
        for size in range(MAX_DEPTH + _PLACEHOLDER_SIZE, _PLACEHOLDER_SIZE, -1):
            level = [c for node in level for c in node.named_children if c.descendant_count >= size]
        return [node for node in level if node.end_byte - node.start_byte >= _PLACEHOLDER_SIZE]

    @functools.cached_property
    def _full_tree(self) -> tree_sitter.Node:
        return self._parse(self._parsable)

    def _parse(self, content: bytes) -> tree_sitter.Node:
        """Return a tree with the shape of the respelled code, and the text of the real one."""
        buffer = bytearray(self.queries.respell(content))
        root = tree_sitter.Parser(self._grammar).parse(buffer).root_node
        # A tree reads its nodes' text from the buffer when it is asked for.
        buffer[:] = content
        return root

    @property
    def _parsable(self) -> bytes:
        """Some languages allow a NUL in a comment or a string, and their grammars don't."""
        return self.content.replace(b"\0", b" ")


def parse_with(grammar: tree_sitter.Language, content: bytes) -> tree_sitter.Node:
    """Parse with a new parser: threads can share a grammar, but not a parser."""
    return tree_sitter.Parser(grammar).parse(content).root_node


def _placeholder(code: bytes) -> bytes:
    """Return an expression as long as `code`, on as many lines, that differs for other code."""
    lines = b"\n" * code.count(b"\n")
    name = b"(_" + hashlib.sha256(code).hexdigest()[:12].encode()
    return (name + lines).ljust(len(code) - 1)[: len(code) - 1] + b")"
