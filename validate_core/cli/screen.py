"""Lines and tables, in plain text for a pipe and in colour for a terminal."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import TextIO

from validate_core.lazy import lazy_imports
from validate_core.outline import Outline

with lazy_imports():
    from rich import console
    from rich import table as rich_table
    from rich import text as rich_text

#: A string and its rich style.
Span = tuple[str, str]
Row = Sequence[Span]

# GitHub obeys "::name" after any indent, and "##[" anywhere; Azure and TeamCity have their own.
_CI_COMMAND = re.compile(r"(?<!\S):(?=:[\w-])|##(?=(?:vso|teamcity)?\[)")
_MARKS = {
    "pass": ("✓", "green"),
    "met": ("✓", "green"),
    "fail": ("✗", "bold red"),
    "failed": ("✗", "bold red"),
    "error": ("!", "bold yellow"),
    "unmeasured": ("?", "bold yellow"),
    "waiting": ("…", "bold magenta"),
    "deferred": ("–", "dim"),
}


def is_terminal(stream: TextIO) -> bool:
    """Return whether `stream` can show colour and symbols, and the user wants them."""
    refused = os.environ.get("NO_COLOR") or os.environ.get("TERM") in ("dumb", "unknown")
    return stream.isatty() and not refused and (stream.encoding or "").lower().startswith("utf")


def screen_for(stream: TextIO) -> Screen:
    return Terminal(stream) if is_terminal(stream) else Screen(stream)


def harmless_line(text: str) -> str:
    """Return `text` as one line, which neither a terminal nor a CI system will act on."""
    trailing = " " * (len(text) - len(text.rstrip(" ")))
    line = Outline.text(text).expandtabs(4).replace("\n", "\\n") + trailing
    return _CI_COMMAND.sub(r"\g<0> ", line)


class Screen:
    """Plain text. Nothing is wrapped, so paths and commands can be copied whole."""

    gutter = "|"
    pointer = ">"

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def mark(self, status: str) -> Span:
        return (status if status in ("pass", "met", "deferred") else status.upper(), "")

    def banner(self, word: str, colour: str) -> Span:
        return (f"{word}:", "")

    def line(self, *spans: Span, indent: int = 0, wrap: bool = True) -> None:
        text = (" " * indent + harmless_line("".join(text for text, _ in spans))).rstrip()
        encoding = self._stream.encoding or "utf-8"
        self._stream.write(text.encode(encoding, "backslashreplace").decode(encoding) + "\n")

    def code(self, *spans: Span, indent: int = 0) -> None:
        """Write a line of source, which a terminal cuts rather than wraps."""
        self.line(*spans, indent=indent)

    def table(self, rows: Sequence[Row]) -> None:
        cells = [[harmless_line(text) for text, _ in row] for row in rows]
        widths = [min(44, max(map(len, column))) for column in zip(*cells, strict=True)]
        for row in cells:
            self.line(("  ".join(map(str.ljust, row, widths)), ""), indent=2)


class Terminal(Screen):
    gutter = "│"
    pointer = "❯"

    def __init__(self, stream: TextIO) -> None:
        self.console = console.Console(file=stream, highlight=False, markup=False, emoji=False)

    def mark(self, status: str) -> Span:
        return _MARKS[status]

    def banner(self, word: str, colour: str) -> Span:
        return (f" {word} ", f"bold reverse {colour}")

    def line(self, *spans: Span, indent: int = 0, wrap: bool = True) -> None:
        text = _text(spans)
        own_indent = min(len(text) - len(text.plain.lstrip(" ")), 8) if indent else 0
        width = max(20, self.console.width - indent - own_indent)
        for number, piece in enumerate(text.wrap(self.console, width) if wrap else [text]):
            piece.rstrip()
            piece.pad_left(indent + (own_indent if number else 0))
            self.console.print(piece, soft_wrap=True)

    def code(self, *spans: Span, indent: int = 0) -> None:
        text = _text(spans)
        text.pad_left(indent)
        self.console.print(text, no_wrap=True, overflow="ellipsis")

    def table(self, rows: Sequence[Row]) -> None:
        self.console.print(self.grid(rows))

    def grid(self, rows: Sequence[Row]) -> rich_table.Table:
        table = rich_table.Table(box=None, show_header=False, padding=(0, 0, 0, 2))
        for column in zip(*rows, strict=True):
            short = max(len(text) for text, _ in column) <= self.console.width // 5
            table.add_column(overflow="fold", no_wrap=short)
        for row in rows:
            table.add_row(*(_text([span]) for span in row))
        return table


def _text(spans: Sequence[Span]) -> rich_text.Text:
    return rich_text.Text.assemble(*((harmless_line(text), style) for text, style in spans))
