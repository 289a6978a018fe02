"""An output folder through a run: cleared, kept out of the checks' way, and filled."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from validate_core.change.git import Repository
from validate_core.errors import InputError
from validate_core.outputs import aside, known_folders
from validate_core.outputs.folder import DEFAULT_OUT, OutputFolder
from validate_core.outputs.signatures import FIXED


def prepare(repository: Repository, out: Path, check_ids: Iterable[str], ignore: bool) -> None:
    """Clear what the last run left, so that none of it can be taken for this one's."""
    root = repository.root
    for path in (out, *(parent for parent in out.parents if parent == root / DEFAULT_OUT)):
        if path.is_symlink():
            cause = "is a symbolic link; remove it, or name a folder with --out"
            raise InputError(cause, repository.display(path))
    names = [f"results/{name}.{kind}" for name in check_ids for kind in ("json", "log")]
    folder = OutputFolder(repository, out)
    folder.refuse_clashes(names)
    known_folders.note_use(repository, out)
    folder.clear()
    is_for_us = out.is_relative_to(root / DEFAULT_OUT) or (ignore and not folder.has_user_files)
    if is_for_us or ".gitignore" in folder.ours:
        folder.ignore([*FIXED, *names, *folder.extras])
    folder.record((), folder.extras)


def adopt(repository: Repository, path: Path) -> None:
    """Record a shard's folder as ours. CI's artifact store drops its hidden files."""
    if path.is_relative_to(repository.root):
        known_folders.note_use(repository, path)
        folder = OutputFolder(repository, path)
        if not folder.has_user_files and ".gitignore" not in folder.entries:
            folder.ignore(folder.ours)


@contextlib.contextmanager
def hiding_own_files(
    repository: Repository, out: Path, staging: Path, records: Sequence[Path]
) -> Iterator[None]:
    """Keep our files out of the work tree for the block, then move `staging` to `out`."""
    (staging / "results").mkdir(parents=True, exist_ok=True)
    try:
        _empty_work_tree(repository, out, records)
        yield
    except BaseException:
        # Safe: the run ends with no verdict, and its first cause is the one to tell.
        with contextlib.suppress(OSError, InputError):
            _fill(repository, out, staging)
        raise
    try:
        _fill(repository, out, staging)
    except KeyboardInterrupt:
        _fill(repository, out, staging)
        raise


@contextlib.contextmanager
def recording_outputs(repository: Repository, out: Path) -> Iterator[None]:
    """Record as ours the verdict and the reports that the block writes to `out`."""
    before = OutputFolder(repository, out)
    before.refuse_clashes()
    if rewritten := [name for name in before.ours if name in FIXED and "/" not in name]:
        before.record(before.ours.difference(rewritten), before.extras)
    try:
        yield
    finally:
        # Safe: files that the inventory lacks are known by their content.
        with contextlib.suppress(OSError):
            after = OutputFolder(repository, out)
            ours = after.ours | after.entries.intersection(FIXED)
            appeared = [name for name in after.entries - before.entries if "/" not in name]
            extras = before.extras.union(appeared) - ours
            _record_files(after, ours, extras)


def _empty_work_tree(repository: Repository, out: Path, records: Sequence[Path]) -> None:
    """Move our files out of the work tree.

    A committed file stays, as the project's tools expect it, unless this run rewrote it.
    """
    folders = known_folders.in_work_tree(repository, out)
    files = set(_untracked(repository, records))
    for folder in folders:
        names = folder.ours | folder.extras
        if folder.path != out:
            names -= set(folder.tracked(names))
        if any((folder.path / name).exists() for name in folder.caches):
            names.discard(".gitignore")
        files.update(folder.path / name for name in names)
    aside.put_away(repository, sorted(files))
    default = repository.root / DEFAULT_OUT
    for folder in reversed(folders):
        folder.remove_empty_subfolders()
        # A folder that the user named stays: they may have made it, or be in it.
        # So does this run's, empty, as a check may write its report there.
        for path in (folder.path, *folder.path.parents):
            is_in_use = out.is_relative_to(path) or Path.cwd().is_relative_to(path)
            if path.is_relative_to(default) and not is_in_use:
                # Safe: it fails where the folder isn't empty.
                with contextlib.suppress(OSError):
                    path.rmdir()


def _untracked(repository: Repository, records: Sequence[Path]) -> list[Path]:
    names = [repository.display(path) for path in records if repository.root in path.parents]
    listed = repository.git.names("ls-files", "-z", "--others", "--", *names) if names else []
    paths = (repository.root / name for name in listed)
    return [path for path in paths if path.is_file() and not path.is_symlink()]


def _fill(repository: Repository, out: Path, staging: Path) -> None:
    aside.put_back(repository)
    names = [path.relative_to(staging).as_posix() for path in staging.rglob("*") if path.is_file()]
    folder = OutputFolder(repository, out)
    # A check, or the user, may have written here in the meantime.
    user_files = [name for name in names if os.path.lexists(out / name)]
    folder.ours.difference_update(user_files)
    folder.refuse_clashes(names)
    for name in sorted(names, key=lambda name: not name.endswith(".json")):
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(staging / name, out / name)
    _record_files(folder, folder.ours.union(names), folder.extras)


def _record_files(folder: OutputFolder, ours: set[str], extras: set[str]) -> None:
    if ".gitignore" in folder.ours:
        folder.ignore(ours | extras)
    folder.record(ours, extras)
