"""Judges a command of the project's own that writes no report."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from validate_core.api import (
    CheckError,
    Diagnostic,
    Evidence,
    Job,
    Location,
    ProcessResult,
    fingerprint,
)

EXAMINED = "judged by its exit code alone"
_PLACE = re.compile(r"([\w@./-]*\w\.\w+|[\w./-]*[Ff]ile)(?:(?::|\(|, line |\", line )(\d+))?")
#: What differs between two runs that fail in one way: temporary paths, positions, times and ids.
_VOLATILE = re.compile(
    r"(?<!\S)\S*/(?:tmp|var)/\S*|:\d+|\(\d+,\d+\)|line \d+|^\W*\d+(?=[ :|])(?! [a-z])"
    r"|\d[\d.,]* ?(?:[mµn]?s|sec\w*|[kKM]?B)\b|\d{4}-\d\d-\d\d\S*|0x\w+"
)
_MOST_LINES = 20_000


def evidence_of(job: Job, ended: ProcessResult, command: str, origin: Location | None) -> Evidence:
    """Return a failure as a diagnostic, so that one which the base has too does not block."""
    if not ended.exit:
        return Evidence(examined=EXAMINED)
    if ended.exit in (126, 127):
        raise CheckError(f"`{command}` could not run (exit {ended.exit})\n{ended.tail()}")
    message = f"`{command}` failed with exit {ended.exit}\n{ended.tail()}"
    found = failure(job, job.check.tool, message, ended.lines(), origin)
    return Evidence(exit=ended.exit, diagnostics=(found,), examined=EXAMINED)


def as_its_command_ends(job: Job, found: Evidence, *, fails_on_warnings: bool = True) -> Evidence:
    """Give findings the failing exit that a bar asks about, where we ran only for a report."""
    failing = ("error", "warning") if fails_on_warnings else ("error",)
    is_asked = not job.settings.wanted.isdisjoint(job.check.provides)
    fails = is_asked and any(each.severity in failing for each in found.diagnostics or ())
    return replace(found, exit=found.exit or int(fails))


def failure(
    job: Job, rule: str, message: str, output: Iterable[str], origin: Location | None
) -> Diagnostic:
    """Return a diagnostic that matches the base's only if that printed the same lines."""
    root = str(job.settings.root)
    lines = [
        line.replace(f"{root}/", "") for _, line in zip(range(_MOST_LINES), output, strict=False)
    ]
    stable = sorted(" ".join(_VOLATILE.sub("", line[:1000]).split()) for line in lines)
    place = cited_place(job, lines) or origin
    return Diagnostic(rule, message.replace(f"{root}/", ""), place, content=fingerprint(stable))


def cited_place(job: Job, lines: Iterable[str]) -> Location | None:
    """Return the place that the output names: a changed file before another, and with a line."""
    named = (match for line in lines for match in _PLACE.finditer(line[:500]))
    places = [
        Location(path, int(match[2]) if match[2] else None)
        for match in named
        if (path := job.places.path(match[1]))
    ]
    changed = job.settings.change.paths
    places = [place for place in places if place.line or place.path in changed]
    return min(places, key=lambda p: (p.path not in changed, not p.line), default=None)


def origin_of(job: Job) -> Location | None:
    path, _, line = (job.check.origin or "").rpartition(":")
    return Location(path, int(line)) if line.isdecimal() else None
