"""Noticing that an installed package was patched in place, which leaves its version as it was."""

from __future__ import annotations

import contextlib
import functools
import os

_MOST_MODULES = 2000
_NOT_MODULES = ("__pycache__", "node_modules", "-info", ".cache")


@functools.cache
def last_edit(tops: tuple[str, ...], suffixes: tuple[str, ...]) -> int:
    """The time of the newest module below `tops`. Of very many, only the upper ones count."""
    folders, newest, modules = list(tops), 0, 0
    for folder in folders:
        if modules > _MOST_MODULES or len(folders) > 5 * _MOST_MODULES:
            break
        with contextlib.suppress(OSError):
            for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
                if entry.is_dir():
                    folders += () if entry.name.endswith(_NOT_MODULES) else (entry.path,)
                elif entry.name.endswith(suffixes):
                    newest, modules = max(newest, entry.stat().st_mtime_ns), modules + 1
    return newest
