"""Detects that an installed package was patched in place, which leaves its version unchanged."""

from __future__ import annotations

import contextlib
import functools
import os
import zlib
from pathlib import Path

_CACHES = ("__pycache__", ".cache", ".vite", ".vite-temp", ".vitest")


def node_packages(folder: Path) -> int:
    """Return the state of all the packages that Node would find from `folder`."""
    return state_of(tuple(f"{home}/node_modules" for home in (folder, *folder.parents)))


@functools.cache
def state_of(tops: tuple[str, ...]) -> int:
    """Return a number that changes with the size or time of any file below `tops`.

    Links to folders are followed only directly in `tops`, where an installer puts them.
    """
    folders, state = list(tops), 0
    for folder in folders:
        # Safe: what can't be read is left out, so the number changes once it can.
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.is_file():
                    stat = entry.stat()
                    state += zlib.crc32(b"%d %d" % (stat.st_size, stat.st_mtime_ns))
                elif entry.name not in _CACHES and (folder in tops or not entry.is_symlink()):
                    folders.append(entry.path)
    return state
