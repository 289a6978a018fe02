"""Finding a scanner, knowing its version without starting it, and reading what it wrote."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from validate_core.api import InputError, read_bytes

_REPORT_LIMIT = 500_000_000
# Well under the smallest limit on arguments and environment together, which is macOS's.
_BATCH_BYTES = 100_000


def stamp(program: str | Path | None) -> str:
    """Changes whenever the file is replaced, as an upgrade does."""
    try:
        stat = os.stat(program or "")
    except OSError:
        # Safe: it only goes into a cache key, and a missing tool is an error when it is run.
        return "missing"
    return f"{program} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def environment_folders(origin: Path, folder: str) -> list[Path]:
    """The programs of each virtual environment from `folder` up to the root, nearest first."""
    homes = (origin / home for home in (Path(folder), *Path(folder).parents))
    return [home / name / "bin" for home in homes for name in (".venv", "venv")]


def batches(paths: Iterable[str]) -> Iterator[list[str]]:
    """`paths` as arguments that can't be taken for options, in lists that fit a command line."""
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


def load_json(report: Path) -> Any:
    """A tool's JSON, or None if it wrote none."""
    try:
        return json.loads(read_bytes(report, limit=_REPORT_LIMIT).decode(errors="surrogateescape"))
    except (InputError, ValueError, RecursionError):
        # Safe: no caller takes None for a clean report.
        return None


def counted(number: int, noun: str = "file") -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
