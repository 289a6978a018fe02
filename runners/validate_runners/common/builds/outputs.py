"""Where builds leave their output, as `.gitignore` patterns."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path

#: Every run pays for the search. A project beyond it relies on its own `.gitignore`.
_MAX_ENTRIES = 5000
_NO_PROJECTS = {"node_modules", "venv", "__pycache__", "target", "obj"}
_BESIDE_SOURCES = {"pom.xml", "build.gradle", "build.gradle.kts"}


def anchored(folder: str, names: Sequence[str]) -> Iterator[str]:
    """Return patterns for `names` in `folder` only: elsewhere `build` or `bin` may hold source."""
    escaped = re.sub(r"([\\*?\[])", r"\\\1", folder)
    return (f"/{escaped}{name}/" for name in names)


def listings(root: Path) -> Sequence[tuple[str, frozenset[str]]]:
    """Return the topmost folders and the names in each. Folders end in "/"; the root is ""."""
    found: list[tuple[str, frozenset[str]]] = []
    pending, seen = deque([""]), 0
    while pending and seen < _MAX_ENTRIES:
        folder = pending.popleft()
        try:
            with os.scandir(root / folder) as entries:
                is_folder = {entry.name: entry.is_dir(follow_symlinks=False) for entry in entries}
        except OSError:
            # Safe: output that goes unseen here counts as part of the change.
            continue
        seen += len(is_folder)
        found.append((folder, frozenset(is_folder)))
        skipped = set(_NO_PROJECTS)
        if not _BESIDE_SOURCES.isdisjoint(is_folder):
            skipped |= {"src", "build"}
        pending += [
            f"{folder}{name}/"
            for name in sorted(is_folder)
            if is_folder[name] and name not in skipped and not name.startswith(".")
        ]
    return found
