"""What differs between the base and the files as they are now."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from validate_core.change.git import Git
from validate_core.change.tree import Tree

_HUNK_HEADER = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@.*\n", re.MULTILINE)
_TOKEN = re.compile(rb"""\w+|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\S""")


@dataclass(frozen=True)
class FileChange:
    path: str
    status: Literal["added", "modified", "deleted", "renamed"]
    #: Its path at the base; None for an added file.
    old_path: str | None = None


@dataclass(frozen=True)
class Hunk:
    """Lines of the base, and the lines that stand in their place."""

    old: range
    new: range
    #: Both sides have the same tokens: a formatter's work.
    layout_only: bool


class Change:
    """Commits, staged and unstaged edits, and untracked files, against the merge base."""

    def __init__(
        self,
        git: Git,
        tree: Tree,
        base: str | None,
        base_ref: str | None,
        is_own: Callable[[str], bool],
    ) -> None:
        self._git = git
        self._is_own = is_own
        self._hunks: dict[str, Sequence[Hunk]] = {}
        #: The files as they are now.
        self.tree = tree
        #: The merge base's commit id, and the name that it was found by. None before any commit.
        self.base = base
        self.base_ref = base_ref

    @functools.cached_property
    def files(self) -> Sequence[FileChange]:
        if self.base is None:
            return [FileChange(path, "added") for path in self.tree.files]
        fields = self._git.names(
            "diff-index", "--cached", "-z", "--name-status", "-M", "-l0", self.base, "--"
        )
        return [file for file in _file_changes(iter(fields)) if not self._is_own(file.path)]

    @functools.cached_property
    def paths(self) -> frozenset[str]:
        """Every path that the change touches, on either side."""
        return frozenset(p for file in self.files for p in (file.path, file.old_path) if p)

    @functools.cached_property
    def base_tree(self) -> Tree:
        rows = self._git.names("ls-tree", "-r", "-z", self.base) if self.base else []
        described = (row.partition("\t") for row in rows)
        entries = {path: f"{meta[:6]} {meta.rpartition(' ')[2]}" for meta, _, path in described}
        return Tree(entries, functools.cache(lambda path: self._blob(entries[path])))

    def old_path(self, path: str) -> str | None:
        """Where the file now at `path` was at the base; None if it is new."""
        return self._by_path[path].old_path if path in self._by_path else path

    def hunks(self, path: str) -> Sequence[Hunk]:
        """The edits to the file now at `path`."""
        if path not in self._hunks:
            self._hunks[path] = self._find_hunks(path)
        return self._hunks[path]

    def changed_lines(self, path: str) -> frozenset[int]:
        """The lines of `path` that are new or edited, less those that were only laid out anew."""
        edits = (hunk for hunk in self.hunks(path) if not hunk.layout_only)
        return frozenset(line for hunk in edits for line in hunk.new)

    @functools.cached_property
    def _by_path(self) -> dict[str, FileChange]:
        return {file.path: file for file in self.files}

    def _blob(self, entry: str) -> bytes:
        return self._git.attempt("cat-file", "blob", entry[7:]).stdout

    def _find_hunks(self, path: str) -> list[Hunk]:
        file = self._by_path.get(path)
        if file is None or path not in self.tree:
            return []
        if file.old_path is None:
            count = len(self.tree.read_bytes(path).splitlines())
            return [Hunk(range(0), range(1, count + 1), layout_only=False)]
        blobs = self.base_tree.entries[file.old_path][7:], self.tree.entries[path][7:]
        options = ("-U0", "--inter-hunk-context=0", "--text", "--no-color", "--no-ext-diff")
        return list(
            _parse_hunks(self._git.attempt("diff", *options, "--no-textconv", *blobs).stdout)
        )


def _file_changes(fields: Iterator[str]) -> Iterator[FileChange]:
    for letters in fields:
        path = next(fields)
        if letters.startswith("R"):
            yield FileChange(next(fields), "renamed", path)
        elif letters == "A":
            yield FileChange(path, "added")
        else:
            yield FileChange(path, "deleted" if letters == "D" else "modified", path)


def _parse_hunks(patch: bytes) -> Iterator[Hunk]:
    pieces = _HUNK_HEADER.split(patch)[1:]
    for old, old_count, new, new_count, body in zip(*[iter(pieces)] * 5, strict=True):
        yield Hunk(
            range(int(old), int(old) + int(old_count or 1)),
            range(int(new), int(new) + int(new_count or 1)),
            _tokens(body, b"-") == _tokens(body, b"+"),
        )


def _tokens(body: bytes, sign: bytes) -> tuple[int, list[bytes]]:
    """One side's depth and tokens, less what formatters change: quote marks and last commas."""
    lines = [line[1:] for line in body.split(b"\n") if line.startswith(sign) and line[1:].strip()]
    depth = len(lines[0]) - len(lines[0].lstrip()) if lines else 0
    text = re.sub(rb",\s*(?=[)\]}])|[,;]\s*\Z", b"", b"\n".join(lines))
    return depth, [token.replace(b"'", b'"') for token in _TOKEN.findall(text)]
