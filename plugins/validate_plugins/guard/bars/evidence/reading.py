"""What a check's text says that it can do. This decides only what the trials leave open."""

from __future__ import annotations

import re

from validate_plugins.guard.bars.commands import ignores_failure
from validate_plugins.guard.bars.evidence.makeup import Makeup, Piece
from validate_plugins.guard.known_tools import mentions_tool

#: Ways for a program to reach files that it doesn't name.
_EXPLORES = re.compile(
    r"glob|walk|(read|list|scan|iter)dir|subprocess|child_process|popen|system\(|VALIDATE_CHANGED",
    re.IGNORECASE,
)
_FAILS_ON_PURPOSE = re.compile(r"\bexit\s+[1-9$\"]|\bset\s+-\w*e")
_JUDGES = re.compile(
    r"assert|expect|test|\b(raise|throw|grep|diff|cmp|die)\b|exit(Code)?\W*[1-9a-z$]|\bif\b(?! __)"
)


def looks_at_project(makeup: Makeup, copied: set[str]) -> bool:
    """Return whether it may read anything but its own files and the `copied` ones."""
    explores = any(_EXPLORES.search(piece.text) for piece in makeup.pieces)
    return bool(makeup.subjects - makeup.files - copied or makeup.programs or explores)


def can_fail(makeup: Makeup) -> bool:
    """Return whether anything that it finds could reach its exit code."""
    if any(map(_hides_failure, makeup.pieces)):
        return False
    return bool(makeup.programs) or judges(makeup)


def judges(makeup: Makeup) -> bool:
    """Return whether it holds what it sees against anything, and doesn't just run it."""
    texts = [piece.text for piece in makeup.pieces]
    is_said = any(_JUDGES.search(text) or mentions_tool(text, for_coverage=False) for text in texts)
    return is_said or makeup.compares


def _hides_failure(piece: Piece) -> bool:
    if piece.language != "shell" or _FAILS_ON_PURPOSE.search(piece.text):
        return False
    return ignores_failure(re.sub(r"(?<![\\&|])\n", ";", piece.text))
