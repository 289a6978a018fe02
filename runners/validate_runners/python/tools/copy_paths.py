"""Makes a type checker see a scratch copy, and not the work tree behind it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from validate_core.api import Diagnostic, Job, Location
from validate_runners.python import environment


def variables(job: Job) -> dict[str, str | None]:
    """Return the project's variables, with each path into the work tree led into the copy."""
    changed = environment.activated(job)
    if job.settings.is_copy:
        for name, more in (("MYPYPATH", []), ("PYTHONPATH", list(_editable_paths(job)))):
            entries = filter(None, (*job.env.get(name, "").split(os.pathsep), *more))
            changed[name] = os.pathsep.join(_into_copy(job, entry) for entry in entries) or None
    return changed


def locate(job: Job, found: Diagnostic, printed: str, line: int | None) -> Diagnostic:
    """Return `found` with its location. In a file that git ignores, it is only a note."""
    path = os.path.relpath(job.cwd / printed, job.settings.root)
    if path not in job.settings.tree:
        path = os.path.relpath(os.path.realpath(job.cwd / printed), job.settings.root.resolve())
    if path in job.settings.tree:
        return replace(found, place=Location(path, line))
    return replace(found, message=f"{printed}: {found.message}", severity="note")


def _editable_paths(job: Job) -> Iterator[str]:
    for folder in environment.import_folders(job)[1]:
        for listing in sorted(folder.glob("*.pth")):
            lines = listing.read_text(errors="replace").splitlines()
            yield from (line for line in lines if _into_copy(job, line) != line)


def _into_copy(job: Job, entry: str) -> str:
    if not entry.startswith("/"):
        return entry
    path = Path(os.path.realpath(entry))
    if not path.is_relative_to(job.settings.origin):
        return entry
    inside = path.relative_to(job.settings.origin)
    is_source = job.settings.tree.under(str(inside)) or job.settings.change.tree.under(str(inside))
    return str(job.settings.root / inside) if is_source else entry
