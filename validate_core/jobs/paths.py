"""From the paths that tools print to paths from the repository root."""

from __future__ import annotations

import functools
import os
import posixpath
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.change.tree import Tree, is_within, join_path
from validate_core.host.language_lookup import dependency_folders
from validate_core.records.evidence import (
    Evidence,
    Fault,
    Location,
    Sample,
    TestCase,
    join_coverage,
)


class LineCounts:
    """Which lines exist. A tool may give the line of a library, or of code that it generated."""

    def __init__(self, tree: Tree) -> None:
        self._count = functools.cache(lambda path: len(tree.read_bytes(path).splitlines()))

    def has(self, place: Location) -> bool:
        """Return whether the line exists, or is the one after the last, as parsers cite."""
        count = self._count(place.path) if place.line else 0
        # A file with no content here may be outside the tree or a sparse checkout.
        return not count or (place.line or 0) <= count + 1

    def cited(self, place: Location) -> Location:
        """Return `place` with a line that a person can open, or with none."""
        if not (place.line and (count := self._count(place.path))):
            return place
        return Location(place.path, min(place.line, count) if self.has(place) else None)


class PathResolver:
    def __init__(
        self, root: Path, origin: Path, tree: Tree, cwd: str, further: Sequence[str] = ()
    ) -> None:
        self._roots = [f"{folder}/" for folder in dict.fromkeys((root, origin))]
        self._tree = tree
        self._cwd = cwd
        self._further = tuple(f"{folder}/" for folder in further)
        self._known: dict[str, str | None] = {}
        self._lines = LineCounts(tree)

    def path(self, printed: str) -> str | None:
        """Return the tree's file that `printed` stands for, or None if there is no single one.

        It may be absolute, relative to the check's folder or the root, or just the tail of the
        path, as with a package name or an import path.
        """
        if printed not in self._known:
            self._known[printed] = self._find(printed) or self._in_further_folders(printed)
        return self._known[printed]

    def place(self, place: Location | None) -> Location | None:
        """Return `place` in the tree, or None if it is elsewhere or past the end of its file."""
        found = self._in_tree(place)
        return found if found and self._lines.has(found) else None

    def resolve(self, evidence: Evidence) -> Evidence:
        """Return `evidence` with the tree's paths, and without the frames that lie elsewhere."""
        tests, found, coverage = evidence.tests, evidence.diagnostics, evidence.coverage
        if coverage:
            coverage = join_coverage([(replace(f, path=self._best_path(f.path)) for f in coverage)])
        return replace(
            evidence,
            tests=tests and tuple(map(self._test, tests)),
            diagnostics=found and tuple(replace(d, place=self._best(d.place)) for d in found),
            coverage=coverage,
            faults=self._faults(evidence.faults),
            errors=self._faults(evidence.errors),
            notes=self._faults(evidence.notes),
            samples=evidence.samples and tuple(map(self._sample, evidence.samples)),
        )

    def _test(self, test: TestCase) -> TestCase:
        frames = tuple(dict.fromkeys(filter(None, map(self.place, test.frames))))
        place = self._in_tree(test.place)
        if place and test.outcome != "passed" and not self._lines.has(place):
            place = Location(place.path)
        return replace(test, place=place, frames=frames)

    def _sample(self, sample: Sample) -> Sample:
        return replace(sample, place=self._best(sample.place) or sample.place)

    def _in_tree(self, place: Location | None) -> Location | None:
        path = place and self.path(place.path)
        return Location(path, place.line) if place and path else None

    def _faults(self, faults: tuple[Fault, ...]) -> tuple[Fault, ...]:
        return tuple(replace(fault, place=self._best(fault.place)) for fault in faults)

    def _best(self, place: Location | None) -> Location | None:
        return place and Location(self._best_path(place.path), place.line)

    def _best_path(self, printed: str) -> str:
        return self.path(printed) or self._inside(printed) or printed

    def _inside(self, path: str) -> str | None:
        for spelling in (path, os.path.realpath(path)) if path.startswith("/") else ():
            for root in self._roots:
                if spelling.startswith(root):
                    return posixpath.normpath(spelling[len(root) :])
        return None

    def _find(self, printed: str) -> str | None:
        if "\0" in printed:
            return None
        if (inside := self._inside(printed)) is not None:
            return inside if inside in self._tree else None
        for spelling in (printed, printed.replace("\\", "/")):
            for path in (join_path(self._cwd, spelling), posixpath.normpath(spelling)):
                if path in self._tree:
                    return path
        parts = posixpath.normpath(printed.replace("\\", "/")).split("/")
        # A frame in an installed package must not be taken for the project's file of that name.
        is_installed = not set(parts).isdisjoint(dependency_folders())
        if is_installed or (os.path.lexists(printed) and not parts[0]):
            return None
        return self._by_tail("/".join(parts)) or self._by_head(parts)

    def _in_further_folders(self, tail: str) -> str | None:
        matches = self._tree.ending_in(tail) if self._further else ()
        paths = [path for path in matches if path.startswith(self._further)]
        return paths[0] if len(paths) == 1 else None

    def _by_tail(self, tail: str) -> str | None:
        matches = self._tree.ending_in(tail)
        near = [path for path in matches if is_within(path, self._cwd)] or matches
        return near[0] if len(near) == 1 else None

    def _by_head(self, parts: list[str]) -> str | None:
        """Return the file under a foreign prefix, such as an import path or a container's."""
        tails = ("/".join(parts[start:]) for start in range(1, len(parts)))
        candidates = (path for tail in tails for path in (join_path(self._cwd, tail), tail))
        return next((path for path in candidates if path in self._tree), None)
