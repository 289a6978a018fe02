"""Fingerprints of the project's Python environment, for cache keys."""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from validate_core.api import Job
from validate_runners.common.patches import state_of
from validate_runners.python.environment import import_folders, interpreter

_NOT_SOURCE = ("__pycache__", "node_modules", "venv")
_MODULES = (".py", ".pyi", ".so")
_MAX_OUTSIDE_FOLDERS = 2000
_KEYED_VARIABLES = (
    "PYTHONPATH",
    "PYTHONHOME",
    "PYTHONWARNINGS",
    "PYTHONHASHSEED",
    "PYTHONUSERBASE",
)


def environment_key(job: Job, *, is_observed: bool = False) -> str:
    """Return a digest of the interpreter's version and of what is installed for it.

    With `is_observed` the files inside packages are left out: the observer reports those read.
    """
    python = interpreter(job)
    version, folders = import_folders(job)
    parts = [str(python), os.path.realpath(python), version]
    parts += [f"{name}={job.env.get(name)}" for name in _KEYED_VARIABLES]
    for folder in folders:
        parts += sorted(_entries(folder) if is_observed else installed(folder))
    if not is_observed:
        for folder in sorted(_outside_sources(job, folders)):
            parts += sorted(_modules_in(folder))
    return hashlib.sha256(os.fsencode("\0".join(parts))).hexdigest()


def installed(folder: Path) -> list[str]:
    """Return strings that change with any file in a `site-packages`."""
    return [*_entries(folder), str(state_of((str(folder),)))]


def _entries(folder: Path) -> Iterator[str]:
    """Yield each entry, some with their time, which also shows a reinstall of the same version."""
    try:
        for entry in os.scandir(folder):
            if entry.name.endswith(("-info", ".pth", ".egg-link", ".py", ".so")):
                yield f"{entry.name} {entry.stat(follow_symlinks=False).st_mtime_ns}"
            elif entry.name != "__pycache__":
                yield entry.name
    except OSError:
        # Safe: Python can't import from it either.
        return


def _outside_sources(job: Job, folders: list[Path]) -> set[Path]:
    """Return the other checkouts that code is imported from. They change with no new install."""
    entries = job.env.get("PYTHONPATH", "").split(os.pathsep)
    for folder in folders:
        for listing in (*folder.glob("*.pth"), *folder.glob("__editable__*.py")):
            # Safe: Python can't follow it either.
            with contextlib.suppress(OSError):
                text = listing.read_text(errors="replace")
                entries += re.findall(r"^/.*", text, re.M) + re.findall(r": '(/[^']+)'", text)
    found = {Path(os.path.realpath(job.settings.origin / job.check.cwd / e)) for e in entries if e}
    inside = (job.settings.origin.resolve(), *folders)
    return {path for path in found if not any(map(path.is_relative_to, inside))}


def _modules_in(top: Path) -> Iterator[str]:
    for count, (folder, inner, names) in enumerate(os.walk(top)):
        inner[:] = [name for name in inner if name.isidentifier() and name not in _NOT_SOURCE]
        if count > _MAX_OUTSIDE_FOLDERS:
            # Too much to look at, so the key never matches.
            yield os.urandom(8).hex()
            return
        for path in (os.path.join(folder, name) for name in names if name.endswith(_MODULES)):
            yield f"{path} {os.lstat(path).st_mtime_ns}"
