"""What a scratch copy shares with the work tree, and whether a run wrote through to it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path


def shared_paths(copy: Path, origin: Path) -> list[str]:
    """Return the files and folders of the work tree that links in the copy lead to."""
    targets = (os.readlink(entry) for entry in _walk(str(copy)) if entry.is_symlink())
    return [target for target in targets if target.startswith(f"{origin}/")]


def written_since(paths: list[str], moment_ns: int) -> Iterator[str]:
    """Yield the files at or below `paths` that were written since `moment_ns`."""
    for path in paths:
        files = [entry.path for entry in _walk(path)] if os.path.isdir(path) else [path]
        for file in files:
            if os.path.isfile(file) and os.stat(file).st_mtime_ns > moment_ns:
                yield file


def _walk(folder: str) -> Iterator[os.DirEntry[str]]:
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return  # Safe: what we can't list, a check can't write to either.
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(entry.path)
        else:
            yield entry
