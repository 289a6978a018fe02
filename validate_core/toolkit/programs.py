"""Small jobs around an outside program: its arguments, its version and its report."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from validate_core.errors import InputError
from validate_core.inputs.text import REPORT_LIMIT, read_bytes

__all__ = ["batches", "file_signature", "is_native", "plural", "read_json_report"]

# Well under the smallest limit on arguments and environment together, which is macOS's.
_BATCH_BYTES = 100_000
# How a Linux and a macOS program begin.
_NATIVE_MAGIC = (b"\x7fELF", b"\xcf\xfa\xed\xfe")


def batches(paths: Iterable[str]) -> Iterator[list[str]]:
    """Yield `paths` in lists that fit a command line, each with `./` so that it is no option."""
    batch: list[str] = []
    size = 0
    for path in paths:
        if size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(f"./{path}")
        size += len(os.fsencode(path)) + 12
    if batch:
        yield batch


def file_signature(path: str | Path | None) -> str:
    """Return a string for a cache key that changes when the file is replaced, as by an upgrade."""
    try:
        stat = os.stat(path or "")
    except OSError:
        # Safe: it only goes into a cache key, and a missing tool is an error when it is run.
        return "missing"
    return f"{path} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def is_native(file: Path) -> bool:
    """Return whether the file is a program or a library in machine code."""
    if not (file.is_file() and os.access(file, os.R_OK)):
        return False
    with file.open("rb") as program:
        return program.read(4) in _NATIVE_MAGIC


def read_json_report(report: Path) -> Any:
    """Return the JSON that a program wrote, or None if the file is absent, too large or broken."""
    try:
        return json.loads(read_bytes(report, limit=REPORT_LIMIT).decode(errors="surrogateescape"))
    except (InputError, ValueError, RecursionError):
        # Safe: no caller takes None for a clean report.
        return None


def plural(number: int, noun: str = "file") -> str:
    """Return "1 file" or "2 files"."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
