"""Remembered attempts, outside the work tree. Any trouble with the cache is only a miss."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import zlib
from pathlib import Path
from typing import TypeVar

from validate_core.execute.attempt import Attempt
from validate_core.records.codec import from_data
from validate_core.system.state import as_json, write_bytes

_SIZE_LIMIT = 500_000_000
_LARGEST_LOG = 20_000_000
_Record = TypeVar("_Record")


def cache_folder() -> Path:
    """Our folder in the user's cache, or $VALIDATE_CACHE_DIR."""
    if chosen := os.environ.get("VALIDATE_CACHE_DIR"):
        return Path(chosen).absolute()
    import platformdirs

    return platformdirs.user_cache_path("validate")


def recall(key: str, log: Path) -> Attempt | None:
    """The attempt kept under `key`, with its log copied to `log`."""
    attempt = recall_record(key, Attempt)
    try:
        if attempt:
            shutil.copyfile(cache_folder() / "results" / f"{key}.log", log)
    except OSError:
        return None
    return attempt


def keep(key: str, attempt: Attempt, log: Path) -> None:
    with contextlib.suppress(OSError):
        if log.stat().st_size <= _LARGEST_LOG:
            write_bytes(cache_folder() / "results" / f"{key}.log", log.read_bytes())
            keep_record(key, attempt)


def recall_record(key: str, kind: type[_Record]) -> _Record | None:
    path = cache_folder() / "results" / f"{key}.z"
    try:
        record = from_data(kind, json.loads(zlib.decompress(path.read_bytes())))
    except (OSError, ValueError, zlib.error):
        return None
    with contextlib.suppress(OSError):
        path.touch()
    return record


def keep_record(key: str, record: object) -> None:
    """Compressed, with a checksum: a damaged record could still be JSON, and read as a pass."""
    with contextlib.suppress(OSError):
        write_bytes(cache_folder() / "results" / f"{key}.z", zlib.compress(as_json(record), 1))


def prune() -> None:
    """Drop the entries that were used longest ago, down to the size limit."""
    with contextlib.suppress(OSError):
        entries = sorted(
            (path.stat().st_mtime, path, path.stat().st_size + _size(path.with_suffix(".log")))
            for path in (cache_folder() / "results").glob("*.z")
        )
        excess = sum(size for _, _, size in entries) - _SIZE_LIMIT
        for _, path, size in entries:
            if excess <= 0:
                break
            path.unlink(missing_ok=True)
            path.with_suffix(".log").unlink(missing_ok=True)
            excess -= size


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
