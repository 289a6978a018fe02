"""Parsing a file with the grammar that its registered language gives."""

from __future__ import annotations

import codecs
import functools
import posixpath
from collections.abc import Callable

import tree_sitter

from validate_core.host.language_lookup import language_of
from validate_core.host.languages import Language
from validate_core.toolkit.syntax.source import Source, parse_with

MAX_BYTES = 10_000_000


def can_parse(path: str) -> bool:
    """Return whether an installed language has a grammar for the path's suffix."""
    return _language_with_grammar(_suffix(path)) is not None


def parse(path: str, content: bytes, *, like: str | None = None) -> Source | None:
    """Return the file as a Source, or None if it has no grammar, or is binary or huge.

    `like` is a path whose suffix chooses the grammar.
    """
    suffix = _suffix(like or path)
    language = _language_with_grammar(suffix)
    if language is None or len(content) > MAX_BYTES:
        return None
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    decoded = content.decode("utf-16" if is_utf16 else "utf-8-sig", "replace")
    # Safe: such as a video with the suffix of a source file, which no compiler takes.
    if "\0" in decoded and decoded.count("\0") + decoded.count("\ufffd") > len(decoded) / 4:
        return None
    code = decoded.replace("\r\n", "\n").encode()
    return Source(path, language, code, _load(language.grammars[suffix]))


def parse_raw(content: bytes, suffix: str) -> tree_sitter.Node | None:
    """Return the tree of exactly these bytes, or None if `suffix` has no grammar."""
    language = _language_with_grammar(suffix)
    return parse_with(_load(language.grammars[suffix]), content) if language else None


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1]


def _language_with_grammar(suffix: str) -> Language | None:
    language = language_of(f"file{suffix}")
    return language if language and suffix in language.grammars else None


@functools.cache
def _load(grammar: Callable[[], object]) -> tree_sitter.Language:
    return tree_sitter.Language(grammar())
