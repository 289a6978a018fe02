"""Keeps stale bytecode from replacing its source, and new bytecode from changing the tree."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from validate_core.api import Job, cache_folder, folder_of


def variables(job: Job) -> dict[str, str | None]:
    """Return the variables that send bytecode to another folder, where that is needed."""
    prefix = _prefix(job)
    if prefix is None:
        return {}
    chosen: dict[str, str | None] = {"PYTHONPYCACHEPREFIX": prefix}
    if job.settings.is_copy:
        # Its path is never used again.
        chosen["PYTHONDONTWRITEBYTECODE"] = "1"
    return chosen


def drop_stale(job: Job) -> None:
    """Delete bytecode that is no newer than its source.

    Python trusts bytecode whose source has the same size and was saved in the same second.
    """
    root, prefix = job.settings.root.resolve(), _prefix(job)
    for folder in {root / folder_of(path) for path in job.settings.tree.under(".", ".py")}:
        compiled = Path(job.cwd, prefix, *folder.parts[1:]) if prefix else folder / "__pycache__"
        # Safe: most folders have no bytecode. What is deleted is Python's cache of a source that is
        # there, and Python writes it again.
        with contextlib.suppress(OSError):
            for entry in list(os.scandir(compiled)):
                source = folder / (entry.name.partition(".")[0] + ".py")
                is_compiled = entry.name.endswith(".pyc") and source.exists()
                if is_compiled and entry.stat().st_mtime_ns <= source.stat().st_ctime_ns:
                    os.unlink(entry.path)


@contextlib.contextmanager
def ignoring_new_caches(job: Job) -> Iterator[None]:
    """Put a `.gitignore` in each `__pycache__` that the block creates."""
    sources = () if job.settings.is_copy else job.settings.tree.under(".", ".py")
    caches = (job.settings.root / folder / "__pycache__" for folder in set(map(folder_of, sources)))
    absent = [cache for cache in caches if not os.path.exists(cache)]
    try:
        yield
    finally:
        for cache in absent:
            # Safe: the run made no such folder.
            with contextlib.suppress(OSError):
                (cache / ".gitignore").write_text("*\n")


def _prefix(job: Job) -> str | None:
    """Return the folder for bytecode. Committed bytecode must be neither used nor rewritten."""
    if chosen := job.env.get("PYTHONPYCACHEPREFIX"):
        return chosen
    is_committed = any("__pycache__/" in path for path in job.settings.tree.under(".", ".pyc"))
    return str(cache_folder() / "python" / "bytecode") if is_committed else None
