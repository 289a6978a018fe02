"""Edits lines of a person's text file, and leaves every other byte as it was."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from validate_core.errors import InputError
from validate_core.inputs.text import decode_text, read_bytes
from validate_core.system.state import write_bytes

_ENCODINGS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_LINE_END = re.compile(r"(\r\n|\r|\n)")


class Splice(NamedTuple):
    """Replaces the lines from `line` to `end_line`, counted from 1, with `lines`."""

    line: int
    end_line: int
    #: Without line ends.
    lines: Sequence[str]

    @classmethod
    def after(cls, line: int, lines: Sequence[str]) -> Splice:
        """Return a splice that inserts `lines` below `line`. 0 is the top of the file."""
        return cls(line + 1, line, lines)


class TypedFile:
    """A file's bytes, with its text as `read_text` gives it. Errors call it `name`."""

    def __init__(self, content: bytes, name: str) -> None:
        self.content = content
        self.name = name
        self.text = decode_text(content, name)
        #: Line N is `lines[N - 1]`, without its end.
        self.lines: Sequence[str] = self.text.removesuffix("\n").split("\n") if self.text else []

    @classmethod
    def read(cls, path: Path, name: str | None = None) -> TypedFile:
        return cls(read_bytes(path, name), name or str(path))

    def spliced(self, splices: Iterable[Splice]) -> bytes:
        """Return the bytes after `splices`, which all count lines in the present text."""
        bom = next((bom for bom in _ENCODINGS if self.content.startswith(bom)), b"")
        encoding = _ENCODINGS.get(bom, "utf-8")
        ends = _LINE_END.findall(self.content[len(bom) :].decode(encoding))
        lacks_last_end = len(ends) < len(self.lines)
        if lacks_last_end:
            ends.append(ends[-1] if ends else "\n")
        parts = _with_splices(list(zip(self.lines, ends, strict=True)), splices)
        if lacks_last_end and parts:
            parts[-1] = (parts[-1][0], "")
        return bom + "".join(map("".join, parts)).encode(encoding, "backslashreplace")

    def write(self, path: Path, splices: Iterable[Splice]) -> None:
        """Save the result at `path`, through any symbolic link, unless someone has edited it."""
        if read_bytes(path, self.name) != self.content:
            raise InputError("was edited meanwhile, so nothing was written to it", self.name)
        if (content := self.spliced(splices)) != self.content:
            write_bytes(path.resolve(), content)


def _with_splices(old: list[tuple[str, str]], splices: Iterable[Splice]) -> list[tuple[str, str]]:
    """Return each line with its line end. A new line ends as the one it replaces or follows."""
    new: list[tuple[str, str]] = []
    done = 0
    for line, end_line, lines in sorted(splices, key=lambda splice: splice[:2]):
        if not done <= line - 1 <= end_line <= len(old):
            raise ValueError(f"lines {line} to {end_line} overlap another splice, or aren't there")
        new += old[done : line - 1]
        texts = [text for given in lines for text in _LINE_END.split(given)[::2]]
        for number, text in enumerate(texts, line):
            new.append((text, old[max(min(number, end_line), 1) - 1][1] if old else "\n"))
        done = end_line
    return new + old[done:]
