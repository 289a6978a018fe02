"""The cache's files, which lie outside the work tree."""

# Safe: every error that is caught here is a cache miss, and then the check runs.

from __future__ import annotations

import contextlib
import json
import os
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from validate_core.lazy import lazy_imports
from validate_core.records.codec import from_data
from validate_core.system.state import as_json, write_bytes

with lazy_imports():
    import platformdirs

_SIZE_LIMIT = 500_000_000
_LARGEST_LOG = 20_000_000
_Record = TypeVar("_Record")


class CacheMiss(Exception):
    """An entry can't be used or stored. The message says why."""


class NoEntry(CacheMiss):
    """Nothing is stored under the key."""


def cache_folder() -> Path:
    """Return our folder in the user's cache, or $VALIDATE_CACHE_DIR."""
    if chosen := os.environ.get("VALIDATE_CACHE_DIR"):
        return Path(chosen).absolute()
    return platformdirs.user_cache_path("validate")


def load(
    key: str, kind: type[_Record], find_change: Callable[[Any], str | None], log: Path | None = None
) -> _Record:
    """Return the record stored under `key`, and copy its log to `log`. Raise CacheMiss otherwise.

    `find_change` is given the entry's footprint, and returns what has changed since, if anything.
    """
    path = _path(key, ".z")
    try:
        footprint, _, content = zlib.decompress(path.read_bytes()).partition(b"\n")
        if changed := find_change(json.loads(footprint)):
            raise CacheMiss(f"{changed} has changed since the result was stored")
        record = from_data(kind, json.loads(content))
        with contextlib.suppress(OSError):
            path.touch()
        if log:
            shutil.copyfile(_path(key, ".log"), log)
    except (OSError, ValueError, zlib.error) as error:
        if not os.path.exists(path):
            raise NoEntry("there is no entry") from None
        raise CacheMiss(f"its entry can't be read: {error}") from None
    return record


def save(key: str, record: object, footprint: object, log: Path | None = None) -> None:
    """Store `record` with its footprint and its log. Raise CacheMiss if that fails.

    It is compressed, with a checksum: a damaged record could still be JSON, and read as a pass.
    One file holds both, so that two runs at once can't pair a result with another's footprint.
    """
    try:
        if log:
            if log.stat().st_size > _LARGEST_LOG:
                raise CacheMiss(f"its log has more than {_LARGEST_LOG:,} bytes")
            write_bytes(_path(key, ".log"), log.read_bytes())
        content = json.dumps(footprint).encode() + b"\n" + as_json(record)
        write_bytes(_path(key, ".z"), zlib.compress(content, 1))
    except OSError as error:
        raise CacheMiss(f"the cache can't be written: {error}") from None


def prune() -> None:
    """Delete the least recently used entries, down to the size limit."""
    with contextlib.suppress(OSError):
        entries = []
        for path in (cache_folder() / "results").glob("*.z"):
            size = path.stat().st_size + _size(path.with_suffix(".log"))
            entries.append((path.stat().st_mtime, path, size))
        excess = sum(size for _, _, size in entries) - _SIZE_LIMIT
        for _, path, size in sorted(entries):
            if excess <= 0:
                break
            path.unlink(missing_ok=True)
            path.with_suffix(".log").unlink(missing_ok=True)
            excess -= size


def _path(key: str, suffix: str) -> Path:
    return cache_folder() / "results" / f"{key}{suffix}"


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
