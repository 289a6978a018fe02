"""Collects coverage entry by entry. A line is covered if any entry for it was hit."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable

from validate_core.api import Evidence, FileCoverage

_MANGLED = re.compile(r"(.*[:;])?_(Z[NL\d]|R[NI][a-zA-Z])")


class _Counts:
    """What ran on each line. Entries with the same key are merged, and the others add up."""

    def __init__(self) -> None:
        self._entries: dict[tuple[int, Hashable], tuple[int, int]] = {}

    def add(self, line: int, ran: int, total: int, key: Hashable) -> None:
        if total > 0:
            best_ran, best_total = self._entries.get((line, key), (0, 0))
            self._entries[line, key] = (max(min(ran, total), best_ran), max(total, best_total))

    def by_line(self) -> tuple[tuple[int, int, int], ...]:
        sums: dict[int, tuple[int, int]] = {}
        for (line, _), (ran, total) in self._entries.items():
            ran_before, total_before = sums.get(line, (0, 0))
            sums[line] = (ran_before + ran, total_before + total)
        return tuple((line, *counts) for line, counts in sorted(sums.items()))


class FileCoverageBuilder:
    def __init__(self) -> None:
        self._covered: set[int] = set()
        self._listed: set[int] = set()
        self._branches, self._functions, self._statements = _Counts(), _Counts(), _Counts()
        #: The format always lists them, so a file with none has none.
        self.lists_functions = self.lists_branches = False

    def line(self, number: int, hit: bool) -> None:
        self._listed.add(number)
        if hit:
            self._covered.add(number)

    def branches(self, line: int, taken: int, total: int, key: Hashable = None) -> None:
        """Add branches. Entries with the same `key` are merged, and those with another add up."""
        self._branches.add(line, taken, total, key)

    def function(self, line: int, hit: bool, name: str) -> None:
        # V8's stand-in for a file that nothing loaded.
        if name == "(empty-report)":
            self.lists_functions = False
        else:
            # Each instance of a generic function has a mangled name of its own.
            self._functions.add(line, hit, 1, "" if _MANGLED.match(name) else name)

    def statement(self, line: int, hit: bool, key: Hashable) -> None:
        self._statements.add(line, hit, 1, key)
        self.line(line, hit)

    def coverage(self, path: str) -> FileCoverage:
        functions = self._functions.by_line()
        return FileCoverage(
            path,
            frozenset(self._covered),
            frozenset(self._listed - self._covered),
            self._branches.by_line(),
            functions=functions if functions or self.lists_functions else None,
            statements=self._statements.by_line(),
            counts_branches=self.lists_branches,
        )


class CoverageBuilder:
    def __init__(self) -> None:
        self._files: dict[str, FileCoverageBuilder] = defaultdict(FileCoverageBuilder)

    def file(self, path: str | None) -> FileCoverageBuilder:
        if not path:
            raise ValueError("it lists lines without naming their file")
        return self._files[path]

    def evidence(self) -> Evidence:
        return Evidence(coverage=tuple(file.coverage(path) for path, file in self._files.items()))
