"""What differs between the base and the files as they are now."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from validate_core.change.snapshot import Snapshot
from validate_core.change.tree import Tree, folder_of, join_path

_LINK = "120000"
_SUBMODULE = "160000"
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
    """Lines of the base, and the lines that replace them."""

    old: range
    new: range
    #: Both sides have the same tokens, so it was only reformatted.
    layout_only: bool


class Change:
    """Commits, staged and unstaged edits, and untracked files, against the merge base."""

    def __init__(self, snapshot: Snapshot, base: str | None, base_ref: str | None) -> None:
        self._git = snapshot.git
        self._own = snapshot.own
        self._lines: dict[str, frozenset[int]] = {}
        self._hunks: dict[str, Sequence[Hunk]] = {}
        #: The files as they are now.
        self.tree = snapshot.tree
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
        return [file for file in _file_changes(iter(fields)) if not self._is_ours(file)]

    @functools.cached_property
    def paths(self) -> frozenset[str]:
        """Every path that the change touches, on either side."""
        return frozenset(p for file in self.files for p in (file.path, file.old_path) if p)

    @functools.cached_property
    def base_tree(self) -> Tree:
        rows = self._git.names("ls-tree", "-r", "-z", self.base) if self.base else []
        described = (row.partition("\t") for row in rows)
        entries = {path: f"{meta[:6]} {meta.rpartition(' ')[2]}" for meta, _, path in described}
        entries = {path: entry for path, entry in entries.items() if not self._own.owns(path)}
        return Tree(entries, functools.cache(functools.partial(self._read_base, entries)))

    def old_path(self, path: str) -> str | None:
        """Return where the file now at `path` was at the base, or None if it is new."""
        return self._by_path[path].old_path if path in self._by_path else path

    def untracked(self, patterns: Sequence[str]) -> Sequence[str]:
        """Return the files on disk, but not in `tree`, that match these `.gitignore` patterns."""
        options = [f"--exclude={pattern}" for pattern in patterns]
        return self._git.names("ls-files", "-z", "--others", "--ignored", *options)

    def hunks(self, path: str) -> Sequence[Hunk]:
        """Return the edits to the file now at `path`."""
        if path not in self._hunks:
            self._hunks[path] = self._find_hunks(path)
        return self._hunks[path]

    def changed_lines(self, path: str) -> frozenset[int]:
        """Return the lines of `path` that are new or edited, less those only reformatted."""
        if path not in self._lines:
            edits = (hunk for hunk in self.hunks(path) if not hunk.layout_only)
            self._lines[path] = frozenset(line for hunk in edits for line in hunk.new)
        return self._lines[path]

    @functools.cached_property
    def _by_path(self) -> dict[str, FileChange]:
        return {file.path: file for file in self.files}

    def _is_ours(self, file: FileChange) -> bool:
        """Return whether only validate's own writing changed the file."""
        mask = self._own.masks.get(file.path)
        if mask and file.status == "modified":
            old, new = self.base_tree.read_bytes(file.path), self.tree.read_bytes(file.path)
            return mask(old) == mask(new)
        return bool(self._own.owns(file.path))

    def _read_base(self, entries: Mapping[str, str], path: str) -> bytes:
        if entries[path].startswith(_SUBMODULE):
            return b""
        content = self._git.output("cat-file", "blob", entries[path][7:])
        if not entries[path].startswith(_LINK):
            return content
        target = join_path(folder_of(path), os.fsdecode(content))
        is_file = not entries.get(target, _LINK).startswith(_LINK)
        return self._read_base(entries, target) if is_file else b""

    def _find_hunks(self, path: str) -> list[Hunk]:
        file = self._by_path.get(path)
        if file is None or path not in self.tree:
            return []
        if file.old_path is None:
            count = len(self.tree.read_bytes(path).splitlines())
            return [Hunk(range(0), range(1, count + 1), layout_only=False)]
        entries = self.base_tree.entries[file.old_path], self.tree.entries[path]
        if any(entry.startswith(_SUBMODULE) for entry in entries):
            count = len(self.tree.read_bytes(path).splitlines())
            return [Hunk(range(0), range(1, count + 1), layout_only=False)] if count else []
        options = ("-U0", "--inter-hunk-context=0", "--text", "--no-color", "--no-ext-diff")
        blobs = (entry[7:] for entry in entries)
        return list(_parse_hunks(self._git.output("diff", *options, "--no-textconv", *blobs)))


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
            _side(body, b"-") == _side(body, b"+"),
        )


def tokens_of(code: bytes) -> tuple[bytes, ...]:
    """Return the tokens of `code`, less what formatters change: quotes and trailing commas."""
    text = re.sub(rb",\s*(?=[)\]}])|[,;]\s*\Z", b"", code)
    return tuple(token.replace(b"'", b'"') for token in _TOKEN.findall(text))


def _side(body: bytes, sign: bytes) -> tuple[int, tuple[bytes, ...]]:
    """Return the indentation and the tokens of one side of a hunk."""
    lines = [line[1:] for line in body.split(b"\n") if line.startswith(sign) and line[1:].strip()]
    depth = len(lines[0]) - len(lines[0].lstrip()) if lines else 0
    return depth, tokens_of(b"\n".join(lines))
