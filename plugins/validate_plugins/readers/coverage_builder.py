"""Collects coverage entry by entry. A line is covered if any entry for it was hit."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable

from validate_core.api import Evidence, FileCoverage


class FileCoverageBuilder:
    def __init__(self) -> None:
        self._covered: set[int] = set()
        self._listed: set[int] = set()
        self._branches: dict[tuple[int, Hashable], tuple[int, int]] = {}

    def line(self, number: int, hit: bool) -> None:
        self._listed.add(number)
        if hit:
            self._covered.add(number)

    def branches(self, line: int, taken: int, total: int, key: Hashable = None) -> None:
        """Add branches. Entries with the same `key` are merged, and those with another add up."""
        if total > 0:
            best_taken, best_total = self._branches.get((line, key), (0, 0))
            self._branches[line, key] = (max(min(taken, total), best_taken), max(total, best_total))

    def coverage(self, path: str) -> FileCoverage:
        by_line: dict[int, tuple[int, int]] = {}
        for (line, _), (taken, total) in self._branches.items():
            taken_before, total_before = by_line.get(line, (0, 0))
            by_line[line] = (taken_before + taken, total_before + total)
        branches = tuple((line, *counts) for line, counts in sorted(by_line.items()))
        missed = self._listed - self._covered
        return FileCoverage(path, frozenset(self._covered), frozenset(missed), branches)


class CoverageBuilder:
    def __init__(self) -> None:
        self._files: dict[str, FileCoverageBuilder] = defaultdict(FileCoverageBuilder)

    def file(self, path: str | None) -> FileCoverageBuilder:
        if not path:
            raise ValueError("it lists lines without naming their file")
        return self._files[path]

    def evidence(self) -> Evidence:
        return Evidence(coverage=tuple(file.coverage(path) for path, file in self._files.items()))
