"""Reads the diff that a formatter prints: a unified one, or rustfmt's."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

_COLOUR = re.compile(r"\x1b(?:\[[\d;]*m|\(B)")
_FILE = re.compile(r"\+\+\+ (?P<name>.+?)(?::after)?(?:\t.*?)?(?P<cell>:cell[ _]\d+)?")
_RANGES = re.compile(r"@@ -(?P<line>\d{1,9})(?:,(?P<old>\d{1,9}))? \+\d+(?:,(?P<new>\d{1,9}))? @@")
_UNCOUNTED = re.compile(r"Diff in (?P<name>.+?)(?::| at line )(?P<line>\d{1,9}):")


@dataclass
class Passage:
    """Some lines of a file, as they are and as the formatter wants them."""

    name: str
    #: Where they start. None in a notebook's cell, whose lines are not the file's.
    line: int | None
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    #: How many lines each side has, if the diff says so. A removed line can look like a header.
    sizes: tuple[int, int] | None = None

    def take(self, line: str) -> bool:
        """Add a line of the diff, and return whether it belongs to this passage."""
        sides = {" ": (0, 1), "-": (0,), "+": (1,)}.get(line[:1], ())
        texts = self.before, self.after
        if not sides or (self.sizes and any(len(texts[n]) >= self.sizes[n] for n in sides)):
            return False
        for side in sides:
            texts[side].append(line[1:])
        return True


def passages(lines: Iterable[str]) -> Iterator[Passage]:
    """Yield each passage of a diff. Any other text is passed over."""
    name, is_cell, last_sign, gains_line_break = "", False, "", False
    passage: Passage | None = None
    for line in (*(_COLOUR.sub("", each).rstrip("\r\n") for each in lines), ""):
        if passage and line.startswith("\\"):
            gains_line_break = last_sign == "-"
            continue
        if passage and passage.take(line):
            last_sign = line[0]
            continue
        if passage:
            passage.after += [""] * gains_line_break
            yield passage
        passage, gains_line_break = None, False
        if header := _FILE.fullmatch(line):
            name, is_cell = header["name"], bool(header["cell"])
        elif name and (ranges := _RANGES.match(line)):
            sizes = int(ranges["old"] or 1), int(ranges["new"] or 1)
            passage = Passage(name, None if is_cell else int(ranges["line"]) or 1, sizes=sizes)
        elif header := _UNCOUNTED.fullmatch(line):
            passage = Passage(header["name"], int(header["line"]))
