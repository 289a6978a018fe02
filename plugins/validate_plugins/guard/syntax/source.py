"""One version of one source file, parsed when its tree is first asked for."""

from __future__ import annotations

import codecs
import functools
import hashlib
import importlib
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import tree_sitter

Language = Literal["python", "javascript", "java", "csharp"]

LARGEST = 10_000_000
DEEPEST = 250
_PLACEHOLDER_ROOM = 30
_GRAMMARS: dict[tuple[str, ...], tuple[Language, str, str]] = {
    (".py",): ("python", "tree_sitter_python", "language"),
    (".js", ".jsx", ".mjs", ".cjs"): ("javascript", "tree_sitter_javascript", "language"),
    (".ts", ".mts", ".cts"): ("javascript", "tree_sitter_typescript", "language_typescript"),
    (".tsx",): ("javascript", "tree_sitter_typescript", "language_tsx"),
    (".java",): ("java", "tree_sitter_java", "language"),
    (".cs",): ("csharp", "tree_sitter_c_sharp", "language"),
}
_BY_SUFFIX = {suffix: grammar for suffixes, grammar in _GRAMMARS.items() for suffix in suffixes}


@dataclass(frozen=True, eq=False)
class Source:
    path: str
    #: TypeScript counts as "javascript".
    language: Language
    #: In UTF-8, which the offsets of its nodes count in.
    content: bytes
    _grammar: tuple[str, str]

    @functools.cached_property
    def root(self) -> tree_sitter.Node:
        """With a placeholder for each part that nests so deeply that reading it takes minutes."""
        if not self.too_deep:
            return self._whole
        content = bytearray(self._parsable)
        for node in self.too_deep:
            content[node.start_byte : node.end_byte] = _placeholder(node.text or b"")
        return _parser(*self._grammar).parse(bytes(content)).root_node

    @functools.cached_property
    def too_deep(self) -> Sequence[tree_sitter.Node]:
        """The parts that `root` leaves out."""
        level = [self._whole]
        for room in range(DEEPEST + _PLACEHOLDER_ROOM, _PLACEHOLDER_ROOM, -1):
            level = [c for node in level for c in node.named_children if c.descendant_count >= room]
        return [node for node in level if node.end_byte - node.start_byte >= _PLACEHOLDER_ROOM]

    @functools.cached_property
    def _whole(self) -> tree_sitter.Node:
        return _parser(*self._grammar).parse(self._parsable).root_node

    @property
    def _parsable(self) -> bytes:
        """JavaScript and Java allow a NUL in a comment or a string, and their grammars don't."""
        return self.content.replace(b"\0", b" ")


def language_of(path: str) -> Language | None:
    grammar = _BY_SUFFIX.get(posixpath.splitext(path)[1])
    return grammar[0] if grammar else None


def parse(path: str, content: bytes, *, like: str | None = None) -> Source | None:
    """None for another language, or a binary or huge file. `like` lends its suffix to `path`."""
    grammar = _BY_SUFFIX.get(posixpath.splitext(like or path)[1])
    if grammar is None or len(content) > LARGEST:
        return None
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    decoded = content.decode("utf-16" if is_wide else "utf-8-sig", "replace")
    # Safe: such as a video named `.ts`, which no compiler takes.
    if "\0" in decoded and decoded.count("\0") + decoded.count("\ufffd") > len(decoded) / 4:
        return None
    return Source(path, grammar[0], decoded.replace("\r\n", "\n").encode(), grammar[1:])


def _placeholder(code: bytes) -> bytes:
    """As long as `code`, on as many lines, and another one for other code."""
    lines = b"\n" * code.count(b"\n")
    name = b"(_" + hashlib.sha256(code).hexdigest()[:12].encode()
    return (name + lines).ljust(len(code) - 1)[: len(code) - 1] + b")"


@functools.cache
def _parser(module: str, function: str) -> tree_sitter.Parser:
    grammar = getattr(importlib.import_module(module), function)()
    return tree_sitter.Parser(tree_sitter.Language(grammar))
