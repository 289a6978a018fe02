"""One version of one source file, parsed when its tree is first asked for."""

from __future__ import annotations

import codecs
import functools
import importlib
import posixpath
from dataclasses import dataclass
from typing import Literal

import tree_sitter

Language = Literal["python", "javascript", "java", "csharp"]

# Anything larger is generated or data.
_LARGEST = 1_000_000
_DEEPEST = 250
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
        """That of an empty file, if it nests so deeply that reading it would take minutes."""
        parser = _parser(*self._grammar)
        root = parser.parse(self.content).root_node
        return parser.parse(b"").root_node if _is_too_deep(root) else root


def language_of(path: str) -> Language | None:
    grammar = _BY_SUFFIX.get(posixpath.splitext(path)[1])
    return grammar[0] if grammar else None


def parse(path: str, content: bytes, *, like: str | None = None) -> Source | None:
    """None for another language, or a binary or huge file. `like` lends its suffix to `path`."""
    grammar = _BY_SUFFIX.get(posixpath.splitext(like or path)[1])
    if grammar is None or len(content) > _LARGEST:
        return None
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    decoded = content.decode("utf-16" if is_wide else "utf-8-sig", "replace")
    if "\0" in decoded[:8000]:
        return None
    return Source(path, grammar[0], decoded.replace("\r\n", "\n").encode(), grammar[1:])


def _is_too_deep(root: tree_sitter.Node) -> bool:
    level = [root]
    for room in range(_DEEPEST, 0, -1):
        level = [c for node in level for c in node.named_children if c.descendant_count >= room]
    return bool(level)


@functools.cache
def _parser(module: str, function: str) -> tree_sitter.Parser:
    grammar = getattr(importlib.import_module(module), function)()
    return tree_sitter.Parser(tree_sitter.Language(grammar))
