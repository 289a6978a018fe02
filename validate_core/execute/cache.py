"""Remembered attempts, outside the work tree. Any trouble with the cache is only a miss."""

from __future__ import annotations

import contextlib
import os
import shutil
from pathlib import Path

from validate_core.errors import InputError
from validate_core.execute.attempt import Attempt
from validate_core.system.state import read_record, write_bytes, write_json

_SIZE_LIMIT = 500_000_000
_LARGEST_LOG = 20_000_000


def cache_folder() -> Path:
    """Our folder in the user's cache, or $VALIDATE_CACHE_DIR."""
    if chosen := os.environ.get("VALIDATE_CACHE_DIR"):
        return Path(chosen).absolute()
    import platformdirs

    return platformdirs.user_cache_path("validate")


def recall(key: str, log: Path) -> Attempt | None:
    """The attempt kept under `key`, with its log copied to `log`."""
    entry = cache_folder() / "results" / key
    try:
        attempt = read_record(entry.with_suffix(".json"), Attempt)
        shutil.copyfile(entry.with_suffix(".log"), log)
    except (InputError, OSError):
        return None
    with contextlib.suppress(OSError):
        entry.with_suffix(".json").touch()
    return attempt


def keep(key: str, attempt: Attempt, log: Path) -> None:
    entry = cache_folder() / "results" / key
    with contextlib.suppress(OSError):
        if log.stat().st_size <= _LARGEST_LOG:
            write_bytes(entry.with_suffix(".log"), log.read_bytes())
            write_json(entry.with_suffix(".json"), attempt)


def prune() -> None:
    """Drop the entries that were used longest ago, down to the size limit."""
    with contextlib.suppress(OSError):
        entries = sorted(
            (path.stat().st_mtime, path, path.stat().st_size + _size(path.with_suffix(".log")))
            for path in (cache_folder() / "results").glob("*.json")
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
