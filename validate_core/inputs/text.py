"""Reads files as bytes or text, within our size limits."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from validate_core.errors import InputError
from validate_core.lazy import lazy_imports

with lazy_imports():
    import difflib

TYPED_FILE_LIMIT = 10_000_000
REPORT_LIMIT = 500_000_000
NESTING_LIMIT = 100
TOO_DEEP = f"nested deeper than the limit of {NESTING_LIMIT} levels"

_ESCAPES = re.compile(
    r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)?|[@-_])?|[\x00-\x08\x0b-\x1f\x7f-\x9f]"
)


def read_bytes(path: Path, name: str | None = None, limit: int = TYPED_FILE_LIMIT) -> bytes:
    """Return a file's content. Errors call it `name`."""
    with open_limited(path, name or str(path), limit) as file:
        return file.read()


def open_limited(path: Path, name: str, limit: int) -> BinaryIO:
    """Open a file for reading. Raise InputError if it can't be, or is over `limit` bytes."""
    try:
        if path.exists() and not path.is_file():
            raise InputError("is not a file", name)
        if path.stat().st_size > limit:
            raise InputError(f"is larger than the limit of {limit // 1_000_000} MB", name)
        return path.open("rb")
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}", name) from None


def read_text(path: Path, name: str | None = None) -> str:
    """Return the text of a file that a person wrote, decoded as by `decode_text`."""
    return decode_text(read_bytes(path, name), name or str(path))


def decode_text(content: bytes, name: str) -> str:
    """Decode UTF-8, or UTF-16 with a byte order mark. Every line ending becomes a newline."""
    utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    advice = "save it as UTF-8, or as UTF-16 with a byte order mark"
    try:
        text = content.decode("utf-16" if utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"is not valid text: {advice}", name, line) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"holds NUL characters: {advice}", name, line)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def plain_text(text: str) -> str:
    """Return `text` without terminal escapes or control characters, but for tabs and newlines."""
    return _ESCAPES.sub("", text).encode("utf-8", "backslashreplace").decode()


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return a hint for an unknown `word`: the nearest known one, else all of them."""
    choices = sorted(known)
    nearest = difflib.get_close_matches(word.lower(), choices, n=1)
    return f"did you mean `{nearest[0]}`?" if nearest else "known: " + ", ".join(choices)
