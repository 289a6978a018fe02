"""One output folder. It may hold the user's files too, and only ours are replaced or deleted."""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from validate_core.change.git import Repository
from validate_core.errors import InputError
from validate_core.outputs.signatures import DRAFT, FIXED, IGNORE_HEADER, PROPOSAL, Signatures
from validate_core.system.state import read_record, write_bytes, write_json

DEFAULT_OUT = ".validate"
INVENTORY = ".validate-files.json"
_IGNORE = ".gitignore"
_SUBFOLDER = re.compile(r"results|results/[^/]+\.files|plan|plan/proposals")
# It holds the timings, so no two runs write the same.
_UNIQUE_TO_A_RUN = "results/summary.json"


@dataclass(frozen=True)
class Inventory:
    """`.validate-files.json`: the SHA-256 of each file that we wrote, by its path in the folder."""

    files: Mapping[str, str] = field(default_factory=dict)
    #: What plugins wrote beside those. We never delete these.
    extras: Mapping[str, str] = field(default_factory=dict)


class OutputFolder:
    """The folder as it is when this is made."""

    def __init__(self, repository: Repository, path: Path) -> None:
        self.path = path
        self._repository = repository
        #: Its files and links, and its other folders unopened, by their paths in it.
        self.entries: set[str] = set()
        self._subfolders: list[str] = []
        self._scan("")
        self._signatures = Signatures(path)
        self._inventory = self._read_inventory()
        self.extras = set(filter(self._is_extra, self.entries))
        self.ours = set(filter(self._is_ours, self.entries))
        if self._has_old_ignore_file():
            self.ours.add(_IGNORE)

    @property
    def has_user_files(self) -> bool:
        """True if it holds anything of the user's."""
        return bool(self._user_files())

    @property
    def caches(self) -> list[str]:
        """The cache folders within it. GitLab can keep a cache only inside the work tree."""
        folders = {self._repository.root / DEFAULT_OUT / "cache"}
        if chosen := os.environ.get("VALIDATE_CACHE_DIR"):
            folders.add(Path(chosen).resolve())
        inside = (folder for folder in folders if self.path in folder.parents)
        return sorted(folder.relative_to(self.path).as_posix() for folder in inside)

    def folders_of_ours(self) -> list[str]:
        """Return its folders with nothing of the user's, as "name/", or "" for itself."""
        user_files = self._user_files()
        folders = ["", *(f"{name}/" for name in self._subfolders)]
        return [name for name in folders if not any(s.startswith(name) for s in user_files)]

    def refuse_clashes(self, names: Iterable[str] = ()) -> None:
        """Raise if a run that writes `names`, beside its usual files, would replace a user's."""
        wanted = {*FIXED, INVENTORY, *names, *filter(PROPOSAL.fullmatch, self.entries)}
        parents = {parent.as_posix() for name in wanted for parent in Path(name).parents[:-1]}
        in_the_way = (wanted | parents) - self.ours - set(self._subfolders)
        clashes = [name for name in in_the_way if os.path.lexists(self.path / name)]
        if not self._signatures.has_scope and INVENTORY not in self.ours:
            # A report that was committed on its own is a record that the user keeps.
            clashes += self.tracked(self.ours & wanted)
        if clashes:
            first, *others = sorted(clashes)
            edited = self._inventory and first in self._inventory.files
            why = "was edited since validate wrote it" if edited else "is not validate's own"
            more = f" (and {len(others)} more in that folder)" if others else ""
            cause = f"{why}, and a run would replace it{more}; move it, or name another --out"
            raise InputError(cause, self._repository.display(self.path / first))

    def clear(self) -> None:
        """Delete what earlier runs wrote: the verdict first, and last what identifies the rest."""
        first, last = ["verdict.json"], ["plan/checks.yaml", "scope.json"]
        rest = self.ours - {*first, *last, _IGNORE, INVENTORY}
        for name in [*first, *sorted(rest, key=lambda name: name.endswith(".json")), *last]:
            if name in self.ours:
                (self.path / name).unlink(missing_ok=True)
        self.remove_empty_subfolders()

    def remove_empty_subfolders(self) -> None:
        """Remove the empty subfolders that held a file of ours."""
        for name in reversed(self._subfolders):
            if any(file.startswith(f"{name}/") for file in self.ours):
                # Safe: it fails where the user has a file in there.
                with contextlib.suppress(OSError):
                    (self.path / name).rmdir()

    def record(self, names: Iterable[str], extras: Iterable[str] = ()) -> None:
        """Write the inventory: these files are ours as they are now."""
        names = {*names, *self.ours.intersection([_IGNORE])} - {INVENTORY}
        write_json(self.path / INVENTORY, Inventory(self._digests(names), self._digests(extras)))

    def ignore(self, names: Iterable[str]) -> None:
        """Have git ignore these files alone, so that one which the user adds still shows."""
        if self.tracked([_IGNORE]) or _IGNORE in self.entries - self.ours:
            return
        listed = [*sorted({_IGNORE, INVENTORY, *names}), *(f"{name}/" for name in self.caches)]
        lines = [re.sub(r"[\\*?\[ ]", r"\\\g<0>", name).replace("\n", "?") for name in listed]
        text = IGNORE_HEADER + "".join(f"/{line}\n" for line in lines) + ".validate-*.draft\n"
        write_bytes(self.path / _IGNORE, os.fsencode(text))
        self.ours.add(_IGNORE)

    def tracked(self, names: Iterable[str]) -> list[str]:
        """Return those of `names` that are in git's index."""
        names = self.entries.intersection(names)
        if not names or not self.path.is_relative_to(self._repository.root):
            return []
        prefix = f"{self._repository.display(self.path)}/"
        listed = self._repository.git.names("ls-files", "-z", "--", prefix)
        return sorted(names.intersection(path.removeprefix(prefix) for path in listed))

    def _scan(self, prefix: str) -> None:
        try:
            found = list(os.scandir(self.path / prefix))
        except (FileNotFoundError, NotADirectoryError):
            # Safe: there is nothing in it to keep.
            return
        for entry in found:
            name = prefix + entry.name
            if _SUBFOLDER.fullmatch(name) and entry.is_dir(follow_symlinks=False):
                self._subfolders.append(name)
                self._scan(f"{name}/")
            else:
                self.entries.add(name)

    def _read_inventory(self) -> Inventory | None:
        if INVENTORY not in self.entries or not _is_file(self.path / INVENTORY):
            return None
        try:
            inventory = read_record(self.path / INVENTORY, Inventory)
        except InputError:
            # Safe: each file must then show by its content that it is ours.
            return Inventory()
        listed = inventory.files.get(_UNIQUE_TO_A_RUN)
        is_outdated = listed and listed != _digest(self.path / _UNIQUE_TO_A_RUN)
        # A formatter has been over the folder, or another run's files were unpacked into it.
        return (
            Inventory() if is_outdated and self._signatures.is_ours(_UNIQUE_TO_A_RUN) else inventory
        )

    def _is_ours(self, name: str) -> bool:
        if not _is_file(self.path / name):
            return False
        if name == INVENTORY:
            return True
        listed = self._inventory.files.get(name) if self._inventory else None
        if listed is None or not (name in FIXED or "/" in name or name == _IGNORE):
            return self._signatures.is_ours(name)
        if name != _IGNORE and self.path.is_relative_to(self._repository.root / DEFAULT_OUT):
            # No one keeps edits here, and a damaged file must not stop the next run.
            return True
        # An epic's stamp rewrites the verdict when a round is taken up again.
        is_verdict = name == "verdict.json" and self._signatures.is_ours(name)
        return is_verdict or listed == _digest(self.path / name)

    def _is_extra(self, name: str) -> bool:
        listed = self._inventory.extras.get(name) if self._inventory else None
        return listed is not None and listed == _digest(self.path / name)

    def _has_old_ignore_file(self) -> bool:
        """Return whether its `.gitignore` is the first release's, and may be replaced.

        The first release wrote `*`. Where that hides a user's files, they may rely on it.
        """
        is_default = self.path == self._repository.root / DEFAULT_OUT
        if self._inventory or not (is_default or self._signatures.has_scope):
            return False
        path = self.path / _IGNORE
        return _is_file(path) and path.read_bytes() == b"*\n" and self._user_files() == {_IGNORE}

    def _user_files(self) -> set[str]:
        others = self.entries - self.ours - self.extras - set(self.caches)
        if self.path == self._repository.root / DEFAULT_OUT:
            others -= {folder.relative_to(self.path).parts[0] for folder in runs_under(self.path)}
        return others

    def _digests(self, names: Iterable[str]) -> dict[str, str]:
        kept = sorted(name for name in names if not DRAFT.fullmatch(name))
        return {name: digest for name in kept if (digest := _digest(self.path / name))}


def runs_under(folder: Path) -> list[Path]:
    """Return the output folders of plugins' commands, such as `board` and `contracts/login`."""
    scopes = [*folder.glob("*/scope.json"), *folder.glob("*/*/scope.json")]
    return [scope.parent for scope in scopes]


def _is_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _digest(path: Path) -> str | None:
    if not _is_file(path):
        return None
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        # Safe: a file that we can't show to be ours is left alone.
        return None
