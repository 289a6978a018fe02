"""The exact content of the work tree, held in an index and an object folder of our own."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from validate_core.change.git import Git, Repository
from validate_core.change.tree import Tree

# They set the rules, so they count even where git ignores them.
_RULE_FILES = ("validate.yaml", "validate.yml", "quality.md", "measure.md", "quality-gates.yaml")


@dataclass(frozen=True)
class OwnFiles:
    """What validate itself writes into a repository, which is no part of its content."""

    #: Regular expressions, each matched at the start of a path.
    patterns: tuple[str, ...] = ()
    #: For a file of which only some fields are ours: its content without them.
    masks: Mapping[str, Callable[[bytes], bytes]] = field(default_factory=dict)

    def __add__(self, other: OwnFiles) -> OwnFiles:
        return OwnFiles(self.patterns + other.patterns, {**self.masks, **other.masks})

    @functools.cached_property
    def owns(self) -> Callable[[str], object]:
        return re.compile("|".join(f"(?:{p})" for p in self.patterns) or "(?!)", re.DOTALL).match


class Snapshot:
    def __init__(
        self, repository: Repository, scratch: Path, own: OwnFiles, byproducts: Sequence[str]
    ) -> None:
        self.repository = repository
        self.own = own
        self.byproducts = byproducts
        self._scratch = scratch
        self.objects = scratch / "objects"
        self.objects.mkdir(exist_ok=True)
        self.git = self._private_git()
        indexed = self._read_index()
        #: The files that differ from the user's index, or aren't in it.
        self.dirty = self._find_dirty(indexed)
        self.untracked = frozenset(path for path in self.dirty if path not in indexed)
        self._take_in(self.dirty, indexed)
        rows = self._read_index() if self.dirty else indexed
        entries = {path: entry for path, (_, entry) in rows.items() if not own.owns(path)}
        self.tree = Tree.on_disk(repository.root, entries)
        #: What stands for each file's content.
        self.identity = {**self.tree.entries, **self._masked(), **self._submodules()}

    def again(self) -> Snapshot:
        """The work tree as it is now."""
        return Snapshot(self.repository, self._scratch, self.own, self.byproducts)

    @functools.cached_property
    def digest(self) -> str:
        return digest_of(self.identity.items())

    @functools.cached_property
    def ignored(self) -> Sequence[str]:
        """What git ignores, other than our own files. A folder ends in a slash."""
        options = ("--others", "--ignored", "--exclude-standard", "--directory")
        return [p for p in self.git.names("ls-files", "-z", *options) if not self.own.owns(p)]

    def _private_git(self) -> Git:
        index = Path(tempfile.mkdtemp(dir=self._scratch)) / "index"
        with contextlib.suppress(FileNotFoundError):
            # With its time, by which git knows which entries are too fresh to trust.
            shutil.copy2(self.repository.git_dir / "index", index)
        alternates = self.objects / "info/alternates"
        alternates.parent.mkdir(exist_ok=True)
        with alternates.open("ab") as file:
            file.write(alternates_line(self.repository.common_dir / "objects"))
        env = {"GIT_INDEX_FILE": str(index), "GIT_OBJECT_DIRECTORY": str(self.objects)}
        return Git(self.repository.root, env)

    def _read_index(self) -> dict[str, tuple[str, str]]:
        """Each path's status letter and entry, from rows of "H 100644 <id> 0<tab><path>"."""
        rows = (row.partition("\t") for row in self.git.names("ls-files", "-z", "-s", "-v"))
        return {path: (meta[0], meta[2:-2]) for meta, _, path in rows}

    def _find_dirty(self, indexed: Mapping[str, tuple[str, str]]) -> list[str]:
        root = self.repository.root
        # These two flags make git look away from a file. Outside a sparse checkout it is there.
        assumed = [path for path, (letter, _) in indexed.items() if letter.islower()]
        skipped = [
            p for p, (letter, _) in indexed.items() if letter in "Ss" and (root / p).exists()
        ]
        self.git.feed(assumed, "update-index", "--no-assume-unchanged", "-z", "--stdin")
        self.git.feed(skipped, "update-index", "--no-skip-worktree", "-z", "--stdin")
        excludes = [f"--exclude={pattern}" for pattern in self.byproducts]
        listed = self.git.names("ls-files", "-z", "-m", "-o", "--exclude-standard", *excludes)
        listed += [name for name in _RULE_FILES if name not in indexed and (root / name).is_file()]
        # A name that ends in a slash is another repository.
        return sorted({p for p in listed if not p.endswith("/") and not self.own.owns(p)})

    def _take_in(self, dirty: Sequence[str], indexed: Mapping[str, tuple[str, str]]) -> None:
        root = self.repository.root
        # Removals go first, since a folder may have taken a file's place or the reverse.
        gone = {p for p in dirty if not _is_leaf(root, p, indexed.get(p, ("", ""))[1])}
        self.git.feed(gone, "update-index", "--force-remove", "-z", "--stdin")
        self.git.feed(
            (path for path in dirty if path not in gone),
            *("update-index", "--add", "--remove", "--replace", "-z", "--stdin"),
        )

    def _masked(self) -> dict[str, str]:
        return {
            path: hashlib.sha256(mask(self.tree.read_bytes(path))).hexdigest()
            for path, mask in self.own.masks.items()
            if path in self.tree
        }

    def _submodules(self) -> dict[str, str]:
        root = self.repository.root
        return {
            path: Snapshot(
                Repository.containing(root / path), self._scratch, OwnFiles(), self.byproducts
            ).digest
            for path in self.tree.submodules
            if (root / path / ".git").exists()
        }


def digest_of(entries: Iterable[tuple[str, str]]) -> str:
    listing = "\0".join(f"{entry} {path}" for path, entry in sorted(entries))
    return hashlib.sha256(os.fsencode(listing)).hexdigest()


def alternates_line(objects: Path) -> bytes:
    """A line of git's `info/alternates`, quoted so that any name fits."""
    return b'"' + b"".join(b"\\%03o" % byte for byte in os.fsencode(objects)) + b'"\n'


def _is_leaf(root: Path, path: str, entry: str) -> bool:
    """Whether something that git can hold is at `path`, and not behind a symbolic link."""
    full = root / path
    if "/" in path and os.path.realpath(full.parent) != str(full.parent):
        return False
    return full.is_symlink() or full.is_file() or (entry.startswith("160000") and full.is_dir())
