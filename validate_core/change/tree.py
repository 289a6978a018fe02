"""The files of the repository at one moment: on disk, or in a commit."""

from __future__ import annotations

import bisect
import fnmatch
import functools
import os
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from validate_core.change import roles
from validate_core.errors import InputError
from validate_core.inputs.text import TYPED_FILE_LIMIT, decode_text, read_text

_SUBMODULE = "160000"
_WILDCARD = re.compile(r"[*?]|\[.*\]")


class Tree:
    """Tracked files and those that git doesn't ignore, by their paths from the root."""

    def __init__(
        self, entries: Mapping[str, str], read: Callable[[str], bytes], root: Path | None = None
    ) -> None:
        self._root = root
        #: Each path's git mode and object id, as "100644 e69de29…".
        self.entries = entries
        self._read = read
        self._is_test: dict[str, bool] = {}

    @classmethod
    def on_disk(cls, root: Path, entries: Mapping[str, str]) -> Tree:
        def read(path: str) -> bytes:
            try:
                return (root / path).read_bytes() if (root / path).is_file() else b""
            except OSError:
                return b""  # Safe: git refuses a changed file that can't be read.

        return cls(entries, read, root)

    @functools.cached_property
    def files(self) -> Sequence[str]:
        submodules = set(self.submodules)
        return sorted(self.entries.keys() - submodules if submodules else self.entries)

    @functools.cached_property
    def submodules(self) -> Sequence[str]:
        if f"{_SUBMODULE} " not in "".join(self.entries.values()):
            return []
        return [path for path, entry in self.entries.items() if entry.startswith(_SUBMODULE)]

    def __contains__(self, path: object) -> bool:
        return path in self.entries

    def under(self, folder: str, *suffixes: str) -> Sequence[str]:
        """Return the files at any depth in `folder`, or only those with one of `suffixes`."""
        files = self.files
        if folder != ".":
            # "0" is the character after "/".
            start, end = (bisect.bisect_left(files, folder + edge) for edge in "/0")
            files = files[start:end]
        if not suffixes:
            return files
        if folder == ".":
            return sorted({path for suffix in suffixes for path in self._holding(f"{suffix}\0")})
        return [path for path in files if path.endswith(suffixes)]

    def named(self, *patterns: str) -> list[str]:
        """Return the files, at any depth, whose name matches a pattern such as "*.toml"."""
        fits = re.compile("|".join(map(fnmatch.translate, patterns))).match
        literals = {max(_WILDCARD.split(pattern), key=len) for pattern in patterns}
        candidates = {path for literal in literals for path in self._holding(literal)}
        return sorted(path for path in candidates if fits(path.rpartition("/")[2]))

    def _holding(self, text: str) -> Iterator[str]:
        """Yield the paths that contain `text`. One search of all is far quicker than one each."""
        joined, end = self._joined, 0
        while 0 <= (found := joined.find(text, end)) < len(joined):
            end = joined.index("\0", found) + 1
            yield joined[joined.rfind("\0", 0, found) + 1 : end - 1]

    @functools.cached_property
    def _joined(self) -> str:
        return "\0".join([*self.files, ""])

    def read_bytes(self, path: str) -> bytes:
        """Return a file's content, which is empty if it is absent."""
        return self._read(path) if path in self.entries else b""

    def read_source(self, path: str) -> str:
        """Return code or settings as a string, whatever its bytes. It is empty if absent."""
        return self.read_bytes(path).decode("utf-8-sig", "replace").replace("\r\n", "\n")

    def is_test(self, path: str) -> bool:
        """Return whether the file is a test or serves tests, by its path and its content."""
        if path not in self._is_test:
            self._is_test[path] = roles.is_test(path, self)
        return self._is_test[path]

    def role(self, path: str) -> roles.Role:
        """Return whether the file is "vendored", "generated", a "test" or the "product"."""
        return roles.role_of(path, self)

    def find_typed(self, *paths: str) -> str | None:
        """Return the first of `paths` that exists in any letter case, even if git ignores it."""
        for path in paths:
            if path in self or (self._root and os.path.lexists(self._root / path)):
                return path
            if f"\0{path.lower()}\0" in self._lowered:
                return next(other for other in self.files if other.lower() == path.lower())
        return None

    def read_typed(self, path: str) -> str:
        """Return a config or lens of ours. Raise InputError if it can't be decoded exactly."""
        if self._root:
            return read_text(self._root / path, path)
        content = self.read_bytes(path)
        if len(content) > TYPED_FILE_LIMIT:
            raise InputError("is larger than the limit of 10 MB", path)
        return decode_text(content, path)

    @functools.cached_property
    def _lowered(self) -> str:
        return "\0" + self._joined.lower()

    @functools.cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self.files:
            by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name

    def ending_in(self, tail: str) -> list[str]:
        """Return the files whose path is `tail`, or ends in a slash and `tail`."""
        same_name = self._by_name.get(tail.rpartition("/")[2], ())
        return [path for path in same_name if f"/{path}".endswith(f"/{tail}")]


def folder_of(path: str) -> str:
    """Return the folder that holds `path`, which is "." for the root."""
    return path.rpartition("/")[0] or "."


def join_path(folder: str, name: str) -> str:
    """Return the normalized path of `name` in `folder`."""
    return posixpath.normpath(posixpath.join(folder, name))


def is_within(path: str, folder: str) -> bool:
    """Return whether `path` is `folder`, or is inside it."""
    return folder in (".", path) or path.startswith(folder + "/")
