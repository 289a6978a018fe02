"""Installed packages for a scratch copy, with the repository's own resolving inside it."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from validate_core.api import Tree
from validate_runners.common.npm.installed import INSTALL_RECORDS
from validate_runners.common.npm.packages import node_packages

# Tools write here, and can do without what they wrote before.
_CACHES = re.compile(r"\.(cache|tmp|vite.*)$")
#: Types and settings that frameworks generate, and that the sources import.
_GENERATED = (".astro", ".nuxt", ".svelte-kit", "next-env.d.ts")
_LARGE_FILE = 10_000_000
_MOST_BYTES_COPIED = 100_000_000
_MOST_FILES_COPIED = 15_000


def prepare(origin: Path, copy: Path, tree: Tree) -> None:
    """Give `copy` the installed packages and generated files of `origin`."""
    _copy_modules(origin, copy, tree, may_be_written=True)
    for package in node_packages(tree):
        for name in _GENERATED:
            source, target = origin / package.folder / name, copy / package.folder / name
            if source.exists() and _can_create(target, copy) and not os.path.lexists(target):
                _copy(source, target)


def link_modules(origin: Path, copy: Path, tree: Tree) -> None:
    """Link the installed packages into `copy`, for a tool that only reads them."""
    _copy_modules(origin, copy, tree, may_be_written=False)


def _copy_modules(origin: Path, copy: Path, tree: Tree, *, may_be_written: bool) -> None:
    found = node_packages(tree)
    if not found:
        return
    folders = dict.fromkeys([".", *(package.folder for package in found)])
    homes = [folder for folder in folders if (origin / folder / "node_modules").is_dir()]
    # All or none: Node resolves a linked package's imports where it really is, so with a mixture
    # one package would be loaded twice.
    copies_all = may_be_written and _is_small(
        [origin / folder / "node_modules" for folder in homes]
    )
    members = {p.name: copy / p.folder for p in found if p.root != p.folder}
    for folder in homes:
        source, target = origin / folder / "node_modules", copy / folder / "node_modules"
        if not _can_create(target, copy):
            continue
        if target.is_symlink():
            target.unlink()
        installed_ns = _installed_at(source, origin) if may_be_written else None
        copier = _ModulesCopier(origin.resolve(), copy, members, copies_all, installed_ns)
        copier.fill(source, target, "")


class _ModulesCopier:
    """Fills one `node_modules` of a scratch copy, with links or with copies."""

    def __init__(
        self,
        origin: Path,
        copy: Path,
        members: Mapping[str, Path],
        copies_all: bool,
        installed_ns: int | None,
    ) -> None:
        self._origin = origin
        self._copy = copy
        self._members = members
        self._copies_all = copies_all
        self._installed_ns = installed_ns

    def fill(self, source: Path, target: Path, scope: str) -> None:
        target.mkdir(parents=True, exist_ok=True)
        for entry in os.scandir(source):
            path, own = Path(entry.path), target / entry.name
            holds_packages = entry.name.startswith("@") or entry.name in (".bin", ".pnpm")
            if holds_packages and entry.is_dir():
                self.fill(path, own, f"{entry.name}/")
            elif _CACHES.match(entry.name) or os.path.lexists(own):
                continue
            elif entry.is_symlink():
                own.symlink_to(self._destination(path, scope + entry.name))
            elif self._copies_all or self._is_generated(path, scope):
                _copy(path, own)
            else:
                own.symlink_to(path)

    def _is_generated(self, path: Path, scope: str) -> bool:
        """Return whether a script wrote it since the install, and so may write it again here."""
        if self._installed_ns is None:
            return False
        if scope != ".pnpm/" and not (path / "package.json").is_file():
            return True
        return any(status.st_mtime_ns > self._installed_ns for status in _files_in(path))

    def _destination(self, link: Path, name: str) -> Path:
        """Return where a link must point in the copy."""
        real = Path(os.path.realpath(link))
        if not real.is_relative_to(self._origin):
            return real
        inner = real.relative_to(self._origin)
        if "node_modules" in inner.parts:
            return self._copy / inner
        # By name first, since the change may have moved the package.
        return self._members.get(name, self._copy / inner)


def _can_create(target: Path, copy: Path) -> bool:
    return target.parent.is_dir() and target.parent.resolve().is_relative_to(copy.resolve())


def _is_small(folders: list[Path]) -> bool:
    size = 0
    statuses = (status for folder in folders for status in _files_in(folder))
    for count, status in enumerate(statuses):
        size += status.st_size if status.st_size <= _LARGE_FILE else 0
        if size > _MOST_BYTES_COPIED or count > _MOST_FILES_COPIED:
            return False
    return True


def _installed_at(modules: Path, origin: Path) -> int:
    """Return the time of the last install: that of its record, else that of `modules`."""
    for folder in (modules.parent, *modules.parent.parents):
        records = (folder / "node_modules" / name for name in INSTALL_RECORDS)
        if record := next(filter(Path.is_file, records), None):
            return record.stat().st_mtime_ns
        if folder == origin:
            break
    return modules.stat().st_mtime_ns


def _files_in(folder: Path) -> Iterator[os.stat_result]:
    for parent, inner, names in os.walk(folder):
        if parent.endswith("/node_modules"):
            inner[:] = [name for name in inner if not _CACHES.match(name)]
        for name in names:
            # Safe: a running check has just removed it.
            with contextlib.suppress(FileNotFoundError):
                yield os.lstat(f"{parent}/{name}")


def _copy(source: Path, target: Path) -> None:
    if source.is_dir():
        shutil.copytree(source, target, symlinks=True, copy_function=_copy_file)
    else:
        _copy_file(str(source), str(target))


def _copy_file(source: str, target: str) -> None:
    """Copy a file, or link a large one: those are programs, which no script edits."""
    if os.path.getsize(source) > _LARGE_FILE:
        os.symlink(source, target)
    else:
        shutil.copy2(source, target)
