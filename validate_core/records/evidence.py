"""What a tool found, in one shape for every tool and format."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from validate_core.errors import Cause

#: A number, or a string such as "180 ms" or "OK".
Value = int | float | str
TestOutcome = Literal["passed", "failed", "error", "skipped", "expected-failure"]
Severity = Literal["error", "warning", "note"]
#: For each line that has branches, functions or statements: (line, those that ran, all).
LineCounts = tuple[tuple[int, int, int], ...]


@dataclass(frozen=True, slots=True)
class Location:
    """A file, and a line in it counted from 1."""

    path: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


@dataclass(frozen=True, slots=True)
class TestCase:
    """One test's result."""

    __test__ = False

    #: The tool's own name for it, the same in every copy of the repository.
    id: str
    outcome: TestOutcome
    #: The bare name, and the class or group that holds it.
    name: str = ""
    suite: str = ""
    #: Where it is defined.
    place: Location | None = None
    #: The failed assertion or exception, or why it was skipped.
    message: str = ""
    detail: str = ""
    #: The failure's stack, innermost first. The first frame in the repository is cited.
    frames: tuple[Location, ...] = ()
    #: It failed, then passed when run again.
    flaky: bool = False
    duration_s: float = 0
    #: A shell command, from the repository root, that runs just this test.
    reproduce: str | None = None

    @property
    def failed(self) -> bool:
        return self.outcome in ("failed", "error")


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One result of a linter, type checker, scanner or audit. Only a new one blocks."""

    rule: str
    message: str
    place: Location | None = None
    severity: Severity = "error"
    #: What it is matched with the base by. Left empty, the host takes its source line.
    content: str = ""
    #: Set by the host: the change brought it.
    new: bool = True
    #: A note that the tool would report as an error, but for an allowance of so many per file and
    #: rule. It blocks if it has taken the place of another.
    tolerated: bool = False


@dataclass(frozen=True, slots=True)
class Fault:
    """A failure that is neither a test nor a diagnostic, and blocks whatever the base had."""

    message: str
    place: Location | None = None
    rule: str | None = None
    #: The kind of finding that it becomes, where that is not the usual one.
    kind: str | None = None


@dataclass(frozen=True, slots=True)
class FileCoverage:
    """The executable lines of one file."""

    path: str
    covered: frozenset[int] = frozenset()
    missed: frozenset[int] = frozenset()
    #: (line, branches taken, branches in all)
    branches: LineCounts = ()
    #: (block, statements, ran), for tools whose own percentage counts statements.
    blocks: tuple[tuple[str, int, bool], ...] = ()
    #: Set by the host: the executable lines that the change touched.
    changed: frozenset[int] = frozenset()
    #: By the line on which they begin. With None the host takes them from the syntax tree.
    functions: LineCounts | None = None
    #: For tools that count statements apart from lines.
    statements: LineCounts = ()
    #: The tool measures branches, so a file that lists none has none.
    counts_branches: bool = False
    #: Set by the host: the lines of `branches` that the change touched.
    changed_branches: frozenset[int] = frozenset()


@dataclass(frozen=True, slots=True)
class Sample:
    """A measure's value at one place, such as the complexity of one function."""

    measure: str
    value: float
    place: Location
    #: What is there, for a citation: "grade", or "the same as b.py:10-30".
    name: str = ""
    #: For a share: how much this place adds to the whole, of which `value` is the part.
    whole: float = 0


@dataclass(frozen=True)
class Evidence:
    """What a reader finds in a report, and what a runner hands to the host.

    None means "not measured"; an empty tuple means "measured, and there was none". The host
    derives the built-in measures and the status, so a runner never decides that it passed.
    """

    exit: int = 0
    tests: tuple[TestCase, ...] | None = None
    diagnostics: tuple[Diagnostic, ...] | None = None
    coverage: tuple[FileCoverage, ...] | None = None
    #: `coverage` lists every source file, so the host adds none as uncovered.
    coverage_complete: bool = False
    measures: Mapping[str, Value] = field(default_factory=dict)
    #: The tool ran and found these: the status is `fail`.
    faults: tuple[Fault, ...] = ()
    #: The answer can't be trusted, as when a run crashed or a file went unscanned: `error`.
    errors: tuple[Fault, ...] = ()
    #: Who can fix `errors`.
    cause: Cause = "code"
    #: Worth telling, and never blocking.
    notes: tuple[Fault, ...] = ()
    #: What was examined, such as "14 files", for the summary.
    examined: str = ""
    samples: tuple[Sample, ...] | None = None

    def __add__(self, other: Evidence) -> Evidence:
        """Return both combined, with the first exit code that is not 0."""
        measured = [part for part in (self, other) if part.coverage is not None]
        return Evidence(
            exit=self.exit or other.exit,
            tests=_both(self.tests, other.tests),
            diagnostics=_both(self.diagnostics, other.diagnostics),
            coverage=join_coverage(part.coverage or () for part in measured) if measured else None,
            coverage_complete=bool(measured) and all(part.coverage_complete for part in measured),
            measures={**self.measures, **other.measures},
            faults=self.faults + other.faults,
            errors=self.errors + other.errors,
            cause=self.cause if self.errors else other.cause,
            notes=self.notes + other.notes,
            examined=", ".join(filter(None, (self.examined, other.examined))),
            samples=_both(self.samples, other.samples),
        )


_Item = TypeVar("_Item")


def _both(
    first: tuple[_Item, ...] | None, second: tuple[_Item, ...] | None
) -> tuple[_Item, ...] | None:
    if first is None and second is None:
        return None
    return (first or ()) + (second or ())


def join_coverage(parts: Iterable[Iterable[FileCoverage]]) -> tuple[FileCoverage, ...]:
    """Merge coverage by file and line: a line is covered if any part covered it."""
    by_path: dict[str, list[FileCoverage]] = defaultdict(list)
    for part in parts:
        for file in part:
            by_path[file.path].append(file)
    return tuple(_join_file(path, same) for path, same in by_path.items())


def _join_file(path: str, same: Sequence[FileCoverage]) -> FileCoverage:
    covered = frozenset[int]().union(*(file.covered for file in same))
    blocks: dict[str, tuple[int, bool]] = {}
    for file in same:
        for block, statements, ran in file.blocks:
            blocks[block] = (statements, ran or blocks.get(block, (0, False))[1])
    functions = [file.functions for file in same if file.functions is not None]
    return FileCoverage(
        path,
        covered,
        frozenset[int]().union(*(file.missed for file in same)) - covered,
        _best_counts(file.branches for file in same),
        tuple((block, *counts) for block, counts in blocks.items()),
        frozenset[int]().union(*(file.changed for file in same)),
        _best_counts(functions) if functions else None,
        _best_counts(file.statements for file in same),
        any(file.counts_branches for file in same),
        frozenset[int]().union(*(file.changed_branches for file in same)),
    )


def _best_counts(parts: Iterable[LineCounts]) -> LineCounts:
    """The parts don't say which of a line's items ran, so the best is all that is proven."""
    best: dict[int, tuple[int, int]] = {}
    for part in parts:
        for line, ran, total in part:
            best_ran, best_total = best.get(line, (0, 0))
            best[line] = (max(ran, best_ran), max(total, best_total))
    return tuple((line, *counts) for line, counts in sorted(best.items()))
