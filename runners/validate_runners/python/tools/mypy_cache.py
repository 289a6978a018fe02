"""Keeps mypy's cache warm between runs, outside the repository."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from validate_core.api import Job, cache_folder, locked, programs, write_bytes


@contextlib.contextmanager
def cache_for(job: Job) -> Iterator[Path]:
    """Yield the work tree's cache folder, or that of its copies, which starts from the first."""
    project = hashlib.sha256(os.fsencode(job.settings.origin / job.check.cwd)).hexdigest()[:16]
    home = cache_folder() / "mypy" / project
    cache = home / ("copy" if job.settings.is_copy else "work")
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(locked(home / "lock"))
            if not cache.exists() and (home / "work").exists():
                shutil.copytree(home / "work", cache)
            _clear_if_stale(job, cache)
        except OSError:
            # Safe: mypy starts from an empty cache.
            cache = job.out / "cache"
        yield cache


def _clear_if_stale(job: Job, cache: Path) -> None:
    """Clear the cache if a file changed but kept its size and mtime, which mypy goes by."""
    now = {}
    for path in job.settings.tree.under(".", ".py", ".pyi"):
        # Safe: mypy has no cached answer for a file that it can't find.
        with contextlib.suppress(OSError):
            stat = (job.settings.root / path).stat()
            now[path] = [int(stat.st_mtime), stat.st_size, job.settings.tree.entries[path]]
    record = cache / "validate-sources.json"
    before = programs.read_json_report(record) or {}
    if any(was[:2] == now[p][:2] and was != now[p] for p, was in before.items() if p in now):
        shutil.rmtree(cache)
    write_bytes(record, json.dumps(now).encode())
