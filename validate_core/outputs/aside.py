"""Files of ours that wait in the git folder while checks run, so that no tool reads them."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from validate_core.change.git import Repository
from validate_core.errors import InputError
from validate_core.system.state import read_record, write_json


@dataclass(frozen=True)
class _Index:
    #: From the root. Each waits under its number, since some tools walk the git folder too.
    paths: tuple[str, ...] = ()


def put_away(repository: Repository, files: Sequence[Path]) -> None:
    """Move `files` to the git folder.

    The index is written first, so that the next run can put back what a killed one took.
    """
    store = _store(repository)
    write_json(store / "index", _Index(tuple(map(repository.display, files))))
    for number, file in enumerate(files):
        shutil.move(file, store / str(number))


def put_back(repository: Repository) -> None:
    """Move the files back. One that has taken the place of ours stays."""
    store = _store(repository)
    if not store.exists():
        return
    for number, path in enumerate(_read_index(store).paths):
        waiting, target = store / str(number), repository.root / path
        if waiting.exists() and not os.path.lexists(target) and _has_room(target):
            shutil.move(waiting, target)
    shutil.rmtree(store)


def current_path(repository: Repository, path: Path) -> Path:
    """Return where a file of ours is just now."""
    store, name = _store(repository), repository.display(path)
    paths = () if path.exists() else _read_index(store).paths
    return store / str(paths.index(name)) if name in paths else path


def _store(repository: Repository) -> Path:
    return repository.state_dir / "aside"


def _read_index(store: Path) -> _Index:
    try:
        return read_record(store / "index", _Index)
    except InputError:
        # Safe: it is written before any file is moved, and a lost verdict is no pass.
        return _Index()


def _has_room(target: Path) -> bool:
    """Make its folder, unless a file or a link now stands in the way."""
    if target.parent.resolve() != target.parent:
        return False
    # Safe: the file of ours is then dropped, and a lost verdict is no pass.
    with contextlib.suppress(FileExistsError, NotADirectoryError):
        target.parent.mkdir(parents=True, exist_ok=True)
    return target.parent.is_dir()
