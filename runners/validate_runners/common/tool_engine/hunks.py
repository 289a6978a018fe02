"""Cuts what a formatter wants into the smallest hunks, each of which is a finding.

Small hunks keep an old one the same when the lines around it change, so that it stays old.
"""

from __future__ import annotations

import difflib
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from validate_core.api import Diagnostic, Location, fingerprint

RULE = "format"
_MAX_LINES_SHOWN = 20
_MAX_LINE_LENGTH = 300
#: Past this, lines that repeat often anchor nothing, which keeps the comparison quick.
_MANY_LINES = 2000


class Hunk(NamedTuple):
    #: How many lines stand above it.
    offset: int
    removed: Sequence[str]
    added: Sequence[str]


def between(before: Sequence[str], after: Sequence[str]) -> Iterator[Hunk]:
    """Yield the hunks that turn one text into the other. Lines are paired by their words."""
    old, new = ([_letters(line) or line.strip() for line in side] for side in (before, after))
    is_long = len(after) > _MANY_LINES
    matcher = difflib.SequenceMatcher(lambda key: not _letters(key), old, new, autojunk=is_long)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        block = Hunk(start, before[start:end], after[new_start:new_end])
        parts = _line_by_line(block) if kind == "equal" else _by_letters(block)
        yield from (hunk for hunk in map(_trimmed, parts) if hunk.removed or hunk.added)


def finding(tool: str, path: str, first_line: int | None, hunk: Hunk) -> Diagnostic:
    """Return the finding for a hunk of the text that starts at `first_line`."""
    only_blanks = not any(line.strip() for line in (*hunk.removed, *hunk.added))
    wish = "would reformat this"
    if only_blanks and not (hunk.removed and hunk.added):
        wish = "would add a line break here" if hunk.added else "would remove a blank line here"
    diff = [*_shown("-", hunk.removed), *_shown("+", hunk.added)]
    # Without its indentation, it is the same hunk after a move into or out of a block.
    content = fingerprint(*([line.strip() for line in side] for side in hunk[1:]))
    place = Location(path, first_line and first_line + hunk.offset)
    return Diagnostic(RULE, "\n".join([f"{tool} {wish}:", *diff]), place, content=content)


def findings_in_file(tool: str, path: str, before: bytes, after: bytes) -> list[Diagnostic]:
    """Return at least one finding for a file that the tool would change."""
    texts = (content.decode("utf-8-sig", "replace") for content in (before, after))
    old, new = (text.replace("\r\n", "\n").split("\n") for text in texts)
    return [finding(tool, path, 1, hunk) for hunk in between(old, new)] or [invisible(tool, path)]


def invisible(tool: str, path: str) -> Diagnostic:
    """Return the finding for a file that the tool would change, but in none of its lines."""
    message = f"{tool} would change the line endings or the encoding of this file"
    return Diagnostic(RULE, message, Location(path))


def _letters(line: str) -> str:
    """Return what formatting leaves as it is."""
    return re.sub(r"\W+", "", line).lower()


def _line_by_line(block: Hunk) -> Iterator[Hunk]:
    for number, (old, new) in enumerate(zip(block.removed, block.added, strict=True)):
        yield Hunk(block.offset + number, [old], [new])


def _by_letters(block: Hunk) -> Iterator[Hunk]:
    """Cut a block wherever both sides start a line at the same letter."""
    old, new = ([*map(_letters, side)] for side in block[1:])
    cuts = [(0, 0)]
    if "".join(old) == "".join(new):
        new_starts = _starts(new)
        cuts += [(at, new_starts[size]) for size, at in _starts(old).items() if size in new_starts]
    for (start, new_start), (end, new_end) in itertools.pairwise([*cuts, (len(old), len(new))]):
        yield Hunk(block.offset + start, block.removed[start:end], block.added[new_start:new_end])


def _starts(lines: Sequence[str]) -> dict[int, int]:
    """Return the index of each line with letters, by the number of letters above it."""
    above = itertools.accumulate(map(len, lines), initial=0)
    return {size: at for at, (size, line) in enumerate(zip(above, lines, strict=False)) if line}


def _trimmed(hunk: Hunk) -> Hunk:
    start = _shared(hunk.removed, hunk.added)
    removed, added = hunk.removed[start:], hunk.added[start:]
    end = _shared(removed[::-1], added[::-1])
    return Hunk(hunk.offset + start, removed[: len(removed) - end], added[: len(added) - end])


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    differing = (at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(one), len(other)))


def _shown(sign: str, lines: Sequence[str]) -> list[str]:
    shown = [sign + _shortened(line) for line in lines[:_MAX_LINES_SHOWN]]
    more = len(lines) - len(shown)
    return [*shown, f"{sign}… and {more} more"] if more else shown


def _shortened(line: str) -> str:
    """Cut a long line between words: half of a secret could no longer be masked."""
    if len(line) <= _MAX_LINE_LENGTH:
        return line
    return line[:_MAX_LINE_LENGTH].rpartition(" ")[0] + " …"
