"""The waves as blocks, one below the other."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence

from validate_core.api import plain_text
from validate_plugins.claims.board.model import Board, BoardTask

_WIDTH = 50


def draw_waves(board: Board, waves: Sequence[Sequence[BoardTask]]) -> str:
    blocks = ("\n".join(_block(board, wave, n)) for n, wave in enumerate(waves, 1))
    return "\n  ▼\n".join(blocks)


def _block(board: Board, wave: Sequence[BoardTask], number: int) -> Iterator[str]:
    milestones = ", ".join(dict.fromkeys(task.milestone for task in wave if task.milestone))
    yield from _wrapped(f"Wave {number}" + (f" · {milestones}" if milestones else ""), "┌─ ")
    for task in wave:
        yield from _wrapped(f"{task.id} [{board.status_of(task)}]", "│ ")
        yield from _wrapped(task.title, "│   ")
    yield "└─"


def _wrapped(text: str, margin: str) -> Iterator[str]:
    """By columns: textwrap counts a Chinese character as one, and a terminal as two."""
    line = ""
    for character in " ".join(plain_text(text).split()):
        if _columns(margin + line + character) > _WIDTH:
            head, space, rest = (line + character).rpartition(" ")
            yield margin + (head if space else line)
            line = rest if space else character
        else:
            line += character
    if line:
        yield margin + line


def _columns(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)
