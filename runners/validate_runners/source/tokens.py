"""A file as a flat list of tokens, without its comments and its tests."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import NamedTuple

from validate_core.api import SourceQueries, syntax

_INTERPOLATIONS = syntax.node_types("interpolations")


class Token(NamedTuple):
    text: str
    line: int
    #: Its offset in the file.
    start: int
    is_string: bool
    #: It is in a statement that only imports or exports names.
    is_listed: bool

    @property
    def last_line(self) -> int:
        return self.line + self.text.count("\n")


def read(
    source: syntax.Source, queries: SourceQueries, left_out: Collection[syntax.Node]
) -> list[Token]:
    """Return the tokens in order. A string is one, and the code inside it follows it."""
    skipped = {each for node in left_out for each in syntax.with_annotations(node)}
    strings, content = frozenset(syntax.STRINGS), source.content
    found = []
    pending, listed_until = source.root.children[::-1], 0
    while pending:
        node = pending.pop()
        is_string = False
        if node.is_named:
            if queries.is_prose(node) or (skipped and node in skipped):
                continue
            if node.child_count and queries.only_lists_names(node):
                listed_until = max(listed_until, node.end_byte)
            is_string = node.type in strings or node.type.endswith("string_content")
        if node.child_count and not is_string:
            pending += node.children[::-1]
            continue
        start = node.start_byte
        if text := content[start : node.end_byte].decode("utf-8", "replace").rstrip():
            # Text between tags begins where the tag before it ends.
            line = node.start_point[0] + 1 + text.count("\n", 0, len(text) - len(text.lstrip()))
            found.append(Token(text.lstrip(), line, start, is_string, start < listed_until))
        if is_string:
            pending += (each for each in node.children[::-1] if each.type in _INTERPOLATIONS)
    return found


def lines_of(tokens: Iterable[Token]) -> list[int]:
    """Return, in order, the lines that hold these tokens."""
    lines = set()
    for token in tokens:
        lines.add(token.line)
        if "\n" in token.text:
            lines.update(range(token.line, token.last_line + 1))
    return sorted(lines)
