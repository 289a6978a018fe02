"""Brings files of the work tree into a scratch copy: the small ones copied, the rest linked."""

from __future__ import annotations

import itertools
import os
import re
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

LARGE_FILE = 10_000_000
#: For each folder. Beyond these, files are linked one by one, so that only an overwrite in place
#: can reach the original.
_MAX_BYTES_COPIED = 50_000_000
_MAX_FILES_COPIED = 10_000
_MAX_FILES = 100_000


class Mirror:
    def __init__(
        self, origin: Path, copy: Path, is_left_out: Callable[[str], bool], began_ns: int
    ) -> None:
        """`began_ns` is when the run began: what its checks wrote since, they will write again."""
        self.origin = origin
        self.copy = copy
        self._is_left_out = is_left_out
        self._began_ns = began_ns

    def add_folder(self, path: str, *, relocate: bool = False) -> None:
        paths = list(itertools.islice(self._walk(path.rstrip("/")), _MAX_FILES + 1))
        # Safe: a test that misses such a folder fails in the copy, which never clears anything.
        if len(paths) <= _MAX_FILES:
            self.add_files(paths, relocate=relocate)

    def add_files(self, paths: Iterable[str], *, relocate: bool = False) -> None:
        """Add files with their times, so that build tools see old output as out of date.

        With `relocate`, the work tree's path is replaced inside them, as a build's cache needs.
        """
        copied_bytes = copied_files = 0
        for size, path, status in sorted(self._statuses(paths)):
            source, target = self.origin / path, self.copy / path
            if not self._make_room(target):
                continue
            if stat.S_ISDIR(status.st_mode):
                target.mkdir()
            elif stat.S_ISLNK(status.st_mode):
                target.symlink_to(os.readlink(source))
                self.redirect_links([path])
            elif stat.S_ISREG(status.st_mode):
                copied_bytes, copied_files = copied_bytes + size, copied_files + 1
                fits = copied_bytes <= _MAX_BYTES_COPIED and copied_files <= _MAX_FILES_COPIED
                if status.st_mtime_ns >= self._began_ns:
                    _copy(source, target)
                elif fits and size <= LARGE_FILE:
                    _copy_or_link(source, target)
                else:
                    target.symlink_to(source)
                if relocate and size <= LARGE_FILE:
                    self._relocate(target, status)

    def _relocate(self, file: Path, status: os.stat_result) -> None:
        content = b"" if file.is_symlink() or not file.exists() else file.read_bytes()
        if bytes(self.origin) in content and b"\0" not in content:
            whole_path = re.escape(bytes(self.origin)) + rb"(?![\w.-])"
            file.unlink()
            file.write_bytes(re.sub(whole_path, lambda _: bytes(self.copy), content))
            file.chmod(stat.S_IMODE(status.st_mode))
            os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))

    def redirect_links(self, paths: Iterable[str]) -> None:
        """Point links into the work tree at the copy, and keep the targets of the others."""
        for path in paths:
            link = self.copy / path
            if not link.is_symlink():
                continue
            written = os.readlink(link)
            meant = Path(os.path.normpath((self.origin / path).parent / written))
            if meant.is_relative_to(self.origin):
                meant = self.copy / meant.relative_to(self.origin)
            if Path(os.path.normpath(link.parent / written)) != meant:
                link.unlink()
                link.symlink_to(meant)

    def _walk(self, folder: str) -> Iterator[str]:
        """Yield a folder's files, links and empty folders, less caches and other byproducts."""
        try:
            entries = list(os.scandir(self.origin / folder))
        except OSError:
            return  # Safe: what we can't list, the checks can't read either.
        if not entries:
            yield folder
        if any(entry.name == "CACHEDIR.TAG" for entry in entries):
            return
        for entry in entries:
            path, is_folder = f"{folder}/{entry.name}", entry.is_dir(follow_symlinks=False)
            if entry.name != ".git" and not self._is_left_out(path + "/" * is_folder):
                yield from self._walk(path) if is_folder else [path]

    def _statuses(self, paths: Iterable[str]) -> Iterator[tuple[int, str, os.stat_result]]:
        for path in paths:
            try:
                status = os.lstat(self.origin / path)
            except OSError:
                continue  # Safe: a running check has just removed it.
            yield status.st_size, path, status

    def _make_room(self, target: Path) -> bool:
        """Create the target's folder. Return False if it is taken, or a link leads outside."""
        if os.path.lexists(target) or os.path.realpath(target.parent) != str(target.parent):
            return False
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError):
            return False  # Safe: the copy's own file stands where its folder would.
        return True


def _copy_or_link(source: Path, target: Path) -> None:
    try:
        _copy(source, target)
    except OSError:
        # Safe: there is no room for it, and a link gives the same content.
        target.unlink(missing_ok=True)
        target.symlink_to(source)


def _copy(source: Path, target: Path) -> None:
    try:
        shutil.copy2(source, target)
    except FileNotFoundError:
        return  # Safe: a running check has just removed it.
