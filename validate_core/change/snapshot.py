"""The exact content of the work tree, held in an index and an object folder of our own."""

from __future__ import annotations

import contextlib
import copy
import functools
import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from validate_core.change.git import Git, Repository
from validate_core.change.tree import Tree
from validate_core.system.threads import side_by_side

# They set the rules, so they count even where git ignores them.
_RULE_FILES = ("validate.yaml", "validate.yml", "quality.md", "measure.md", "quality-gates.yaml")
_FLAGGED = re.compile(r"\0([a-zSM]) [^\t]*\t([^\0]*)")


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
    """The work tree at one moment. The user's index and objects are never written to."""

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
        (indexed, flagged), *walks = side_by_side(self._read_index, *self._walks())
        #: The files that a merge, a rebase or the like left in conflict.
        self.unmerged = sorted({path for letter, path in flagged if letter in "Mm"})
        if self._unflag(flagged):
            walks = side_by_side(*self._walks())
        #: The files that differ from the user's index, or aren't in it.
        self.dirty = self._dirty(walks, indexed)
        #: The folders of other repositories that are no submodules, each with a closing slash.
        self.nested = [path for walk in walks for path in walk if path.endswith("/")]
        self.untracked = frozenset(path for path in self.dirty if path not in indexed)
        self._add_to_index(self.dirty, indexed)
        entries = self._read_index()[0] if self.dirty else indexed
        for path in list(filter(own.owns, entries)):
            del entries[path]
        self.tree = Tree.on_disk(repository.root, entries)
        substitutes = self._masked() | self._submodules()
        #: An id for each file's content, which ignores the fields that validate writes.
        self.identity = entries | substitutes if substitutes else entries

    def again(self) -> Snapshot:
        """Return a snapshot of the work tree as it is now."""
        if self.tree.submodules or self._dirty(side_by_side(*self._walks()), self.tree.entries):
            return Snapshot(self.repository, self._scratch, self.own, self.byproducts)
        unchanged = copy.copy(self)
        for listing in ("ignored", "unlisted"):
            vars(unchanged).pop(listing, None)
        return unchanged

    @functools.cached_property
    def digest(self) -> str:
        return digest_of(self.identity)

    @functools.cached_property
    def ignored(self) -> Sequence[str]:
        """What git ignores, other than our own files. A folder ends in a slash."""
        options = ("--others", "--ignored", "--exclude-standard", "--directory")
        return [p for p in self.git.names("ls-files", "-z", *options) if not self.own.owns(p)]

    @functools.cached_property
    def unlisted(self) -> Sequence[str]:
        """Like `ignored`, with the byproducts that no `.gitignore` names."""
        options = ("--others", "--ignored", "--exclude-standard", "--directory")
        excludes = [f"--exclude={pattern}" for pattern in self.byproducts]
        return self.git.names("ls-files", "-z", *options, *excludes)

    def _private_git(self) -> Git:
        index = Path(tempfile.mkdtemp(dir=self._scratch)) / "index"
        # Safe: with no index, every file is read as a new one.
        with contextlib.suppress(FileNotFoundError):
            # With its time, by which git knows which entries are too fresh to trust.
            shutil.copy2(self.repository.git_dir / "index", index)
        alternates = self.objects / "info/alternates"
        alternates.parent.mkdir(exist_ok=True)
        with alternates.open("ab") as file:
            file.write(alternates_line(self.repository.common_dir / "objects"))
        env = {"GIT_INDEX_FILE": str(index), "GIT_OBJECT_DIRECTORY": str(self.objects)}
        return Git(self.repository.root, env)

    def _read_index(self) -> tuple[dict[str, str], list[tuple[str, str]]]:
        """Return the entries and the flagged paths, from rows of "H 100644 <id> 0<tab><path>"."""
        listing = os.fsdecode(self.git.output("ls-files", "-z", "-s", "-v"))
        tab = listing.find("\t")
        entries = {row[tab + 1 :]: row[2 : tab - 2] for row in listing.split("\0")[:-1]}
        return entries, _FLAGGED.findall("\0" + listing)

    def _unflag(self, flagged: Sequence[tuple[str, str]]) -> bool:
        """Clear the flags that hide files on disk from git. Return whether any was set."""
        root = self.repository.root
        assumed = [path for letter, path in flagged if letter.islower()]
        skipped = [path for letter, path in flagged if letter in "Ss" and (root / path).exists()]
        on_disk = set(skipped)
        #: The files that a sparse checkout leaves out.
        self.absent = [path for letter, path in flagged if letter in "Ss" and path not in on_disk]
        self.git.feed(assumed, "update-index", "--no-assume-unchanged", "-z", "--stdin")
        self.git.feed(skipped, "update-index", "--no-skip-worktree", "-z", "--stdin")
        return bool(assumed or skipped)

    def _walks(self) -> list[Callable[[], list[str]]]:
        excludes = [f"--exclude={pattern}" for pattern in self.byproducts]
        listings = (["--modified"], ["--others", "--exclude-standard", *excludes])
        return [functools.partial(self.git.names, "ls-files", "-z", *q) for q in listings]

    def _dirty(self, walks: Sequence[list[str]], indexed: Mapping[str, str]) -> list[str]:
        root = self.repository.root
        listed = [path for walk in walks for path in walk]
        listed += [name for name in _RULE_FILES if name not in indexed and (root / name).is_file()]
        # A name that ends in a slash is another repository.
        return sorted({p for p in listed if not p.endswith("/") and not self.own.owns(p)})

    def _add_to_index(self, dirty: Sequence[str], indexed: Mapping[str, str]) -> None:
        root = self.repository.root
        # Removals go first, since a folder may have taken a file's place or the reverse.
        gone = {path for path in dirty if not _is_leaf(root, path, indexed.get(path, ""))}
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


def digest_of(entries: Mapping[str, str]) -> str:
    """Return a digest of paths, in git's order, and of the id of each one's content."""
    return hashlib.sha256(os.fsencode("\0".join([*entries, *entries.values()]))).hexdigest()


def alternates_line(objects: Path) -> bytes:
    """Return a line for git's `info/alternates`, quoted so that it can hold any name."""
    return b'"' + b"".join(b"\\%03o" % byte for byte in os.fsencode(objects)) + b'"\n'


def _is_leaf(root: Path, path: str, entry: str) -> bool:
    """Return whether something that git can store is at `path`, and not behind a link."""
    full = root / path
    if "/" in path and os.path.realpath(full.parent) != str(full.parent):
        return False
    return full.is_symlink() or full.is_file() or (entry.startswith("160000") and full.is_dir())
