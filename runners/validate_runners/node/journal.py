"""From the rows that our reporters write to test cases."""

from __future__ import annotations

import functools
import json
import os
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from validate_core.api import Evidence, Fault, Job, Location, TestCase, plain_text
from validate_runners.node import stacks

Row = Mapping[str, Any]
#: From a file, as the tool is given it, and a test's titles, to the command that runs it.
Reproducer = Callable[[str, Sequence[str]], str]
_LONGEST_MESSAGE = 2000
#: Past this many failures, the check's own command stands for each.
_MOST_COMMANDS = 500
#: fast-check ends a title with its seed, so the next run has no test of that name.
_SEED = re.compile(r" \(with seed=-?\d+\)$")
#: A line that defines a test, or that goes on from a table of cases.
_DEFINES = re.compile(r"\b[fx]?(test|it|describe|suite|specify)\b|[)`]\s*\(")


def read(path: Path) -> list[Row]:
    """A line that a dying process cut short is left out; the run then has no end either."""
    rows = []
    for line in path.read_bytes().split(b"\n") if path.is_file() else ():
        try:
            rows.append(json.loads(line.decode("utf-8", "replace")))
        except ValueError:
            # Safe: a run with no `end` row is an error.
            continue
    return rows


def files_of(job: Job, rows: Sequence[Row]) -> set[str]:
    """The files that the framework ran."""
    return {_path(job, row["file"]) for row in rows if row.get("file")}


def evidence(job: Job, rows: Sequence[Row], reproducer: Reproducer) -> Evidence:
    titles = _TestLocator(job)
    # Generated tests fail by the thousand with one stack.
    frames = functools.cache(functools.partial(stacks.frames, job))
    cases = ((r, _case(job, r, titles, frames)) for r in rows if r["kind"] in ("test", "broken"))
    tests, commands = [], 0
    for row, case in cases:
        if (case.failed or case.flaky) and (commands := commands + 1) <= _MOST_COMMANDS:
            file = (
                os.path.relpath(job.settings.root / case.place.path, job.cwd) if case.place else "."
            )
            names = _titles(row) if case.outcome != "error" else []
            case = replace(case, reproduce=reproducer(file, names))
        tests.append(case)
    return Evidence(
        tests=tuple(tests),
        faults=tuple(_fault(job, r, "unhandled: ") for r in rows if r["kind"] == "unhandled"),
        errors=tuple(_fault(job, r, "") for r in rows if r["kind"] == "crash"),
    )


def with_unique_ids(tests: Sequence[TestCase]) -> tuple[TestCase, ...]:
    """In the order of their files, whichever finished first; a repeated id gets a number."""
    seen: Counter[str] = Counter()
    unique = []
    for test in sorted(tests, key=lambda test: test.place.path if test.place else ""):
        seen[test.id] += 1
        unique.append(
            replace(test, id=f"{test.id} #{seen[test.id]}") if seen[test.id] > 1 else test
        )
    return tuple(unique)


def _case(
    job: Job, row: Row, lines: _TestLocator, frames: Callable[[str], tuple[Location, ...]]
) -> TestCase:
    titles = _titles(row)
    path = _path(job, row["file"]) if row.get("file") else ""
    name = " > ".join(titles) + (f" [{row['project']}]" if titles and row.get("project") else "")
    stack, outcome = _text(row.get("stack") or ""), row.get("outcome", "error")
    return TestCase(
        id="::".join(filter(None, (path, name))),
        outcome=outcome,
        name=titles[-1] if titles else path,
        suite=" > ".join(titles[:-1]),
        place=Location(path, lines.line_of(path, titles, row.get("line"))) if path else None,
        message=_message(job, row) or ("it has no result" if outcome == "error" else ""),
        detail=plain_text(stack)[: 4 * _LONGEST_MESSAGE],
        frames=(*frames(_text(row.get("cause") or "")), *frames(stack)),
        flaky=bool(row.get("flaky")),
        duration_s=(row.get("ms") or 0) / 1000,
    )


def _titles(row: Row) -> list[str]:
    return [_SEED.sub("", _text(title)) for title in row.get("titles") or ()]


def _fault(job: Job, row: Row, lead: str) -> Fault:
    place = next(iter(stacks.frames(job, row.get("stack") or "")), None)
    return Fault(lead + _message(job, row), place)


def _message(job: Job, row: Row) -> str:
    said = plain_text(row.get("message") or "") or stacks.message(row.get("stack") or "")
    said = re.sub(r"\n\s*\n", "\n", _text(said).strip())
    return said.replace(f"{job.settings.root}/", "")[:_LONGEST_MESSAGE]


def _path(job: Job, printed: str) -> str:
    return job.places.path(printed) or os.path.relpath(job.cwd / printed, job.settings.root)


def _text(value: object) -> str:
    """A JavaScript string may hold half of a surrogate pair."""
    return str(value).encode("utf-8", "replace").decode()


class _TestLocator:
    """Where a test is defined: where its framework says, else by its titles in the source."""

    def __init__(self, job: Job) -> None:
        self._source = functools.cache(job.settings.tree.read_source)
        self._lines = functools.cache(lambda path: self._source(path).split("\n"))

    def line_of(self, path: str, titles: Sequence[str], stated: int | None) -> int | None:
        """For a test that a library or a helper defines, jest states a line of that other file."""
        line = self._lines(path)[stated - 1 : stated] if stated else []
        if line and _DEFINES.search(line[0]):
            return stated
        return self._by_titles(self._source(path), titles) or (stated if line else None)

    @staticmethod
    def _by_titles(source: str, titles: Sequence[str]) -> int | None:
        start, found = 0, -1
        for title in titles:
            places = (source.find(f"{quote}{title}{quote}", start) for quote in "'\"`")
            found = min((place for place in places if place >= 0), default=-1)
            start = max(start, found + 1)
        return source.count("\n", 0, found) + 1 if found >= 0 else None
