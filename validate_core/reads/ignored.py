"""The files that a check can reach from the work tree, but that git doesn't hold."""

from __future__ import annotations

import functools
import itertools
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from validate_core.change.snapshot import Snapshot
from validate_core.host.interfaces import Runner
from validate_core.host.language_lookup import all_languages
from validate_core.reads.file_kinds import is_junk_file
from validate_core.toolkit.globs import matcher

MAX_FILES = 20_000
_LINK = "120000"
PathTest = Callable[[str], bool]


class FileStat(NamedTuple):
    """The parts of a file's status that change when it is written."""

    mode: int
    size: int
    modified_ns: int
    changed_ns: int

    @classmethod
    def of(cls, status: os.stat_result) -> FileStat:
        return cls(status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


class IgnoredFiles:
    """Listings by path from the root. Each stops one file past MAX_FILES."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._root = snapshot.repository.root
        self._byproducts: dict[str, PathTest] = {}

    @functools.cached_property
    def plain(self) -> dict[str, FileStat]:
        """The files that are no tool's byproduct, such as `.env`, data and generated code."""
        return self._listing[0]

    @functools.cached_property
    def built(self) -> dict[str, FileStat]:
        """The content of build folders, such as `dist/`."""
        return self.below(self._listing[1])

    def below(self, tops: Iterable[str]) -> dict[str, FileStat]:
        """Return the files at or below `tops`, less installed packages and tools' caches."""
        return dict(itertools.islice(self._walk(tops, None, set()), MAX_FILES + 1))

    def linked(self, is_input: PathTest) -> dict[str, FileStat]:
        """Return the targets of the tracked links among the inputs, unless they are inputs too."""
        targets = []
        for link in self._links:
            target = Path(os.path.realpath(self._root / link))
            name = self._snapshot.repository.display(target)
            is_elsewhere = name.startswith("/") or not is_input(name)
            if is_elsewhere and (is_input(link) or target.is_dir()):
                targets.append(name)
        return self.below(targets)

    def byproducts_of(self, runner: Runner) -> PathTest:
        if runner.name not in self._byproducts:
            self._byproducts[runner.name] = matcher(runner.byproducts(self._root))
        return self._byproducts[runner.name]

    @functools.cached_property
    def is_byproduct(self) -> PathTest:
        return matcher(self._snapshot.byproducts)

    @functools.cached_property
    def _is_build_folder(self) -> PathTest:
        """A test for build folders, whose patterns are anchored and not hidden, unlike caches'."""
        patterns = self._snapshot.byproducts
        return matcher(p for p in patterns if p.startswith("/") and "/." not in p)

    @functools.cached_property
    def _environment_markers(self) -> set[str]:
        return {language.layout.environment_marker for language in all_languages()} - {""}

    @functools.cached_property
    def _links(self) -> list[str]:
        entries = self._snapshot.tree.entries
        return [path for path, entry in entries.items() if entry.startswith(_LINK)]

    @functools.cached_property
    def _listing(self) -> tuple[dict[str, FileStat], list[str]]:
        builds: list[str] = []
        walk = self._walk([*self._snapshot.unlisted, *self._snapshot.nested], builds, set())
        return dict(itertools.islice(walk, MAX_FILES + 1)), builds

    def _walk(
        self, paths: Iterable[str], builds: list[str] | None, visited: set[tuple[int, int]]
    ) -> Iterator[tuple[str, FileStat]]:
        """Yield files, following links. If `builds` is given, build folders go there unopened."""
        for path in (each.removesuffix("/") for each in paths):
            own = self._snapshot.own
            # The stamp goes into a masked file, after the checks.
            if is_junk_file(path) or path.endswith("/.git") or own.owns(path) or path in own.masks:
                continue
            full = os.path.join(self._root, path)
            try:
                status = os.stat(full)
                if not stat.S_ISDIR(status.st_mode):
                    if not self._is_cache(path):
                        yield path, FileStat.of(status)
                elif (status.st_dev, status.st_ino) not in visited and self._enters(path, builds):
                    visited.add((status.st_dev, status.st_ino))
                    inner = [f"{path}/{name}" for name in sorted(os.listdir(full))]
                    yield from self._walk(inner, builds, visited)
            except OSError:
                # Safe: it is left out, so the listing differs once it can be read.
                continue

    def _is_cache(self, path: str) -> bool:
        return self.is_byproduct(path) and not self._is_build_folder(path)

    def _enters(self, folder: str, builds: list[str] | None) -> bool:
        full = self._root / folder
        if self._snapshot.own.owns(f"{folder}/") or self._is_cache(f"{folder}/"):
            return False
        if any((full / marker).exists() for marker in self._environment_markers):
            return False
        if full.is_symlink() and self._root.is_relative_to(full.resolve()):
            return False
        if builds is not None and self._is_build_folder(f"{folder}/"):
            builds.append(folder)
            return False
        return True
