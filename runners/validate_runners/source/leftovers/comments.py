"""Reminders, and comments that silence a type checker."""

from __future__ import annotations

import re
from collections.abc import Iterator

from validate_core.api import syntax
from validate_runners.source.code_file import CodeFile


def _marker(words: str) -> str:
    """In the middle of a sentence, or in lower case, the word may be what the product is about."""
    return rf"^\W*({words})\b|\b({words})\s?[:(]|^\W*(?i:{words})\s?[:(]|@(?i:{words})\b"


REMINDER = _marker("TODO|FIXME|HACK|XXX")
FIXME = _marker("FIXME")
TS_IGNORE = r"^\W*@ts-(ignore|nocheck)\b"
TYPE_IGNORE = r"#\s*(type|pyright):\s*ignore\b|^#\s*mypy:\s*ignore-errors"


def matching(pattern: str, file: CodeFile) -> Iterator[tuple[int, str]]:
    """Yield each line of a comment or a docstring that has the pattern."""
    for node in file.nodes():
        if file.queries.is_prose(node):
            for number, line in enumerate(syntax.text(node).split("\n"), syntax.line_of(node)):
                if re.search(pattern, line):
                    yield number, line.strip()[:160]
