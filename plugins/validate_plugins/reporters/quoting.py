"""Quotes untrusted text in markdown, so that GitHub and GitLab show it and do nothing else.

Escapes are not enough: both look for mentions and references after rendering, and skip only code.
"""

from __future__ import annotations

import itertools
import re

from validate_core.api import Outline

_BREAK = "\u200b"
_HARMLESS_WORD = re.compile(
    r"\(?(?:<(?![^\d=])|[>≤≥])?=?(?:[^\W_]+(?:[-_./',][^\W_]+)*%?)?[).,;:]*"
)
_LINKED = re.compile(r"www\.|\bGH-\d|\b[0-9a-f]{7,}\b|\b[A-Z][A-Z0-9_]+-\d", re.IGNORECASE)
# GitLab finds these in the raw text, code or not.
_CLOSING = re.compile(
    r"\b(?:clos|fix|resolv|implement)[a-z]{0,3}"
    r"(?=:?\s{0,9}(?:issues?\s{1,9})?(?:[\w./-]{0,200}#\d|https?://|\[issue:|[a-z]\w{0,40}-\d))",
    re.IGNORECASE,
)


def code(text: str, limit: int = 1000) -> str:
    """Return `text` as one code span."""
    line = _defuse(Outline.text(text, limit)).replace("\n", "\\n")
    ticks = _fence(line, 1)
    pad = " " if "`" in line else ""
    return f"{ticks}{pad}{line}{pad}{ticks}" if line.strip() else ""


def prose(text: str, limit: int = 500) -> str:
    """Return `text` on one line, with each active word as code. Don't start a line with it."""
    pieces: list[str] = []
    parts = re.split(r"(?<!\S)`([^`]+)`(?!\w)", _defuse(Outline.text(text, limit)))
    for number, part in enumerate(parts):
        if number % 2:
            pieces.append(code(" ".join(part.split())))
            continue
        for harmless, group in itertools.groupby(part.split(), _is_harmless):
            words = " ".join(group)
            pieces.append(words if harmless else code(words))
    return re.sub(r"` (?=[.,;:](?: [^`]*)?$)", "`", " ".join(filter(None, pieces)))


def block(text: str, indent: int) -> str:
    """Return `text` as a code block. The indent keeps lines from being read as quick actions."""
    body = _defuse(text)
    fence = _fence(body, 3)
    return "\n".join(" " * indent + line for line in (f"{fence}text", *body.split("\n"), fence))


def row(*cells: str) -> str:
    """Return a table's row. The cells must be quoted already."""
    escaped = (cell.replace("\\|", f"\\{_BREAK}|").replace("|", "\\|") for cell in cells)
    return f"| {' | '.join(escaped)} |"


def _is_harmless(word: str) -> bool:
    return bool(_HARMLESS_WORD.fullmatch(word)) and not _LINKED.search(word)


def _defuse(text: str) -> str:
    # Renderers give up on very long runs of backticks, so no fence could enclose one.
    return re.sub("`{8}(?=`)", rf"\g<0>{_BREAK}", _CLOSING.sub(rf"\g<0>{_BREAK}", text))


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
