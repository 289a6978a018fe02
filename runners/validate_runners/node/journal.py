"""Reading the journal: the JSON lines that our reporters write during a test run."""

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
    """Return the journal's rows, without a line that a dying process cut short."""
    rows = []
    for line in path.read_bytes().split(b"\n") if path.is_file() else ():
        try:
            rows.append(json.loads(line.decode("utf-8", "replace")))
        except ValueError:
            # Safe: a run with no `end` row is an error.
            continue
    return rows


def files_of(job: Job, rows: Sequence[Row]) -> set[str]:
    """Return the files that the framework ran."""
    return {_path(job, row["file"]) for row in rows if row.get("file")}


def evidence(job: Job, rows: Sequence[Row], reproducer: Reproducer) -> Evidence:
    """Return the test cases, unhandled errors and crashes in `rows`."""
    locator = _TestLocator(job)
    # Generated tests fail by the thousand with one stack.
    frames = functools.cache(functools.partial(stacks.frames, job))
    tests, commands = [], 0
    for row in rows:
        if row["kind"] not in ("test", "broken"):
            continue
        case = _case(job, row, locator, frames)
        if (case.failed or case.flaky) and commands < _MOST_COMMANDS:
            commands += 1
            file = "."
            if case.place:
                file = os.path.relpath(job.settings.root / case.place.path, job.cwd)
            titles = _titles(row) if case.outcome != "error" else []
            case = replace(case, reproduce=reproducer(file, titles))
        tests.append(case)
    return Evidence(
        tests=tuple(tests),
        faults=tuple(_fault(job, r, "unhandled: ") for r in rows if r["kind"] == "unhandled"),
        errors=tuple(_fault(job, r, "") for r in rows if r["kind"] == "crash"),
    )


def with_unique_ids(tests: Sequence[TestCase]) -> tuple[TestCase, ...]:
    """Sort the tests by file, and add a number to each repeated id."""
    seen: Counter[str] = Counter()
    unique = []
    for test in sorted(tests, key=lambda test: test.place.path if test.place else ""):
        seen[test.id] += 1
        if seen[test.id] > 1:
            test = replace(test, id=f"{test.id} #{seen[test.id]}")
        unique.append(test)
    return tuple(unique)


def _case(
    job: Job, row: Row, locator: _TestLocator, frames: Callable[[str], tuple[Location, ...]]
) -> TestCase:
    titles = _titles(row)
    path = _path(job, row["file"]) if row.get("file") else ""
    name = " > ".join(titles)
    if titles and row.get("project"):
        name += f" [{row['project']}]"
    stack, outcome = _text(row.get("stack") or ""), row.get("outcome", "error")
    return TestCase(
        id="::".join(filter(None, (path, name))),
        outcome=outcome,
        name=titles[-1] if titles else path,
        suite=" > ".join(titles[:-1]),
        place=Location(path, locator.line_of(path, titles, row.get("line"))) if path else None,
        message=_message(job, row) or ("it has no result" if outcome == "error" else ""),
        detail=plain_text(stack)[: 4 * _LONGEST_MESSAGE],
        frames=(*frames(_text(row.get("cause") or "")), *frames(stack)),
        flaky=bool(row.get("flaky")),
        duration_s=(row.get("ms") or 0) / 1000,
    )


def _titles(row: Row) -> list[str]:
    return [_SEED.sub("", _text(title)) for title in row.get("titles") or ()]


def _fault(job: Job, row: Row, prefix: str) -> Fault:
    place = next(iter(stacks.frames(job, row.get("stack") or "")), None)
    return Fault(prefix + _message(job, row), place)


def _message(job: Job, row: Row) -> str:
    message = plain_text(row.get("message") or "") or stacks.message(row.get("stack") or "")
    message = re.sub(r"\n\s*\n", "\n", _text(message).strip())
    return message.replace(f"{job.settings.root}/", "")[:_LONGEST_MESSAGE]


def _path(job: Job, printed: str) -> str:
    return job.places.path(printed) or os.path.relpath(job.cwd / printed, job.settings.root)


def _text(value: object) -> str:
    """Return `value` as valid Unicode: a JavaScript string may hold half a surrogate pair."""
    return str(value).encode("utf-8", "replace").decode()


class _TestLocator:
    """Finds the line that defines a test."""

    def __init__(self, job: Job) -> None:
        self._source = functools.cache(job.settings.tree.read_source)
        self._lines = functools.cache(lambda path: self._source(path).split("\n"))

    def line_of(self, path: str, titles: Sequence[str], stated: int | None) -> int | None:
        """Return the `stated` line if it defines a test, else the line of its titles.

        For a test that a library or a helper defines, jest states a line of that other file.
        """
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
