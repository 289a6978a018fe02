"""Cached attempts, outside the work tree."""

# Safe: every error that is caught here is a miss, and then the check runs.

from __future__ import annotations

import contextlib
import json
import os
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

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


def recall(key: str, log: Path, holds: Callable[[Any], bool]) -> Attempt | None:
    """The attempt kept under `key`, if its footprint `holds`. Its log is copied to `log`."""
    attempt = recall_record(key, Attempt, holds)
    try:
        if attempt:
            shutil.copyfile(cache_folder() / "results" / f"{key}.log", log)
    except OSError:
        return None
    return attempt


def keep(key: str, attempt: Attempt, footprint: object, log: Path) -> None:
    with contextlib.suppress(OSError):
        if log.stat().st_size <= _LARGEST_LOG:
            write_bytes(cache_folder() / "results" / f"{key}.log", log.read_bytes())
            keep_record(key, attempt, footprint)


def recall_record(key: str, kind: type[_Record], holds: Callable[[Any], bool]) -> _Record | None:
    path = cache_folder() / "results" / f"{key}.z"
    try:
        footprint, _, content = zlib.decompress(path.read_bytes()).partition(b"\n")
        if not holds(json.loads(footprint)):
            return None
        record = from_data(kind, json.loads(content))
    except (OSError, ValueError, zlib.error):
        return None
    with contextlib.suppress(OSError):
        path.touch()
    return record


def keep_record(key: str, record: object, footprint: object) -> None:
    """Compressed, with a checksum: a damaged record could still be JSON, and read as a pass.

    One file holds both, so that two runs at once can't pair a result with another's footprint.
    """
    content = json.dumps(footprint).encode() + b"\n" + as_json(record)
    with contextlib.suppress(OSError):
        write_bytes(cache_folder() / "results" / f"{key}.z", zlib.compress(content, 1))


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
