"""What both type checkers need in order to see a scratch copy, and not the work tree behind it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from validate_core.api import Diagnostic, Job, Location
from validate_runners.python import environment


def variables(job: Job) -> dict[str, str | None]:
    """The project's environment. In a copy, each path into the work tree leads into the copy."""
    changed = environment.activated(job)
    if job.settings.is_copy:
        for name, more in (("MYPYPATH", []), ("PYTHONPATH", list(_editable(job)))):
            entries = filter(None, (*job.env.get(name, "").split(os.pathsep), *more))
            changed[name] = os.pathsep.join(_moved(job, entry) for entry in entries) or None
    return changed


def placed(job: Job, found: Diagnostic, printed: str, line: int | None) -> Diagnostic:
    """`found` in its file. One in a file that git ignores, such as a build's, is only a note."""
    path = os.path.relpath(job.cwd / printed, job.settings.root)
    if path not in job.settings.tree:
        path = os.path.relpath(os.path.realpath(job.cwd / printed), job.settings.root.resolve())
    if path in job.settings.tree:
        return replace(found, place=Location(path, line))
    return replace(found, message=f"{printed}: {found.message}", severity="note")


def program_name(job: Job, program: str) -> str:
    """As a person would type it in the check's folder."""
    if Path(program).is_relative_to(job.settings.origin):
        return os.path.relpath(program, job.settings.origin / job.check.cwd)
    return Path(program).name


def _editable(job: Job) -> Iterator[str]:
    for folder in environment.import_folders(job)[1]:
        for listing in sorted(folder.glob("*.pth")):
            lines = listing.read_text(errors="replace").splitlines()
            yield from (line for line in lines if _moved(job, line) != line)


def _moved(job: Job, entry: str) -> str:
    if not entry.startswith("/"):
        return entry
    path = Path(os.path.realpath(entry))
    if not path.is_relative_to(job.settings.origin):
        return entry
    inside = path.relative_to(job.settings.origin)
    is_source = job.settings.tree.under(str(inside)) or job.settings.change.tree.under(str(inside))
    return str(job.settings.root / inside) if is_source else entry
