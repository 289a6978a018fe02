"""What a scratch copy needs that git doesn't hold: ignored files, and checkouts beside it."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator, Sequence
from pathlib import Path

from validate_core.change.snapshot import Snapshot
from validate_core.change.tree import folder_of
from validate_core.copies.mirror import Mirror

_UPWARD_PATH = r"(\.\./)+[[:alnum:]_][[:alnum:]_.-]*"


def add_ignored(paths: Sequence[str], mirror: Mirror) -> None:
    """Add generated code, data and local settings. Runners add their own packages."""
    files = []
    for path in paths:
        if not (mirror.copy / folder_of(path.rstrip("/"))).is_dir():
            continue
        if path.endswith("/") or _leads_to_a_folder_outside(mirror.origin, path):
            mirror.add_folder(path, relocate=True)
        else:
            files.append(path)
    mirror.add_files(files, relocate=True)


def _leads_to_a_folder_outside(origin: Path, path: str) -> bool:
    """Return whether it links to an outside folder, through which a run could write."""
    target = Path(os.path.realpath(origin / path))
    is_apart = not (target.is_relative_to(origin) or origin.is_relative_to(target))
    return is_apart and target.is_dir()


def add_neighbours(snapshot: Snapshot, beside: Mirror) -> None:
    """Add what is beside the repository and is named in it, as `../common` is."""
    for name in sorted(set(_neighbours(snapshot)) - {snapshot.repository.root.name}):
        if os.path.isdir(beside.origin / name):
            beside.add_folder(name)
        else:
            beside.add_files([name])


def _neighbours(snapshot: Snapshot) -> Iterator[str]:
    found = snapshot.git.attempt("grep", "-z", "-o", "-I", "--no-color", "-E", _UPWARD_PATH)
    for row in os.fsdecode(found.stdout).splitlines():
        path, *_, spelled = row.split("\0") if "\0" in row else (row, "")
        steps = posixpath.normpath(posixpath.join(folder_of(path), spelled)).split("/")
        if len(steps) == 2 and steps[0] == ".." and steps[1] != "..":
            yield steps[1]
