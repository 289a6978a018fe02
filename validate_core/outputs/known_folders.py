"""All the output folders in a work tree."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from validate_core.change.git import Repository
from validate_core.change.snapshot import OwnFiles
from validate_core.errors import InputError
from validate_core.outputs import last_run
from validate_core.outputs.folder import DEFAULT_OUT, OutputFolder, runs_under
from validate_core.outputs.signatures import FIXED
from validate_core.system.state import read_record, write_json


@dataclass(frozen=True)
class _Used:
    #: From the root.
    folders: tuple[str, ...] = ()


def note_use(repository: Repository, out: Path) -> None:
    """Record `out` as an output folder, so that later runs know its files for ours."""
    used = _used(repository)
    if out.is_relative_to(repository.root) and out not in used:
        names = [repository.display(folder) for folder in used if folder.exists()]
        write_json(repository.state_dir / "outputs", _Used((*names, repository.display(out))))


def in_work_tree(repository: Repository, *others: Path | None) -> list[OutputFolder]:
    default = repository.root / DEFAULT_OUT
    paths = {default, *runs_under(default), *_used(repository), *filter(None, others)}
    inside = (path for path in paths if repository.root in path.parents and path.resolve() == path)
    return [OutputFolder(repository, path) for path in sorted(inside)]


def own_files(repository: Repository, out: Path | None) -> OwnFiles:
    """Return our files in `out` and all other output folders, but not the user's files there."""
    if out and repository.root.is_relative_to(out):
        raise InputError(f"--out needs a folder of its own, not {out}")
    last = last_run.load(repository)
    patterns = []
    for folder in in_work_tree(repository, out, repository.root / last.out if last else None):
        names = {*folder.ours, *folder.folders_of_ours()}
        if folder.path == repository.root / DEFAULT_OUT:
            # Also before the first run, so that an agent's hooks can refuse a forged verdict.
            names |= FIXED.keys() - folder.entries
        choices = [re.escape(name) + r"\Z" for name in sorted(names)]
        choices += [re.escape(f"{name}/") for name in folder.caches]
        if choices:
            patterns.append(f"{re.escape(repository.display(folder.path))}/({'|'.join(choices)})")
    return OwnFiles(tuple(patterns))


def _used(repository: Repository) -> list[Path]:
    try:
        used = read_record(repository.state_dir / "outputs", _Used)
    except InputError:
        # Safe: the files in a folder that we have forgotten are checked like the user's.
        return []
    return [repository.root / name for name in used.folders]
