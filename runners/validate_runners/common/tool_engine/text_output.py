"""Reads findings and proof of work from the lines that a tool prints."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Literal

from validate_core.api import Diagnostic, Job, Location, join_path

if TYPE_CHECKING:
    from validate_core.api import Tool

_SEVERITIES: dict[str, Literal["warning", "note"]] = {
    **dict.fromkeys(("warning", "warn", "w"), "warning"),
    **dict.fromkeys(("note", "notice", "info", "hint", "style"), "note"),
}


def read_findings(job: Job, tool: Tool, lines: Iterable[str]) -> Iterator[Diagnostic]:
    """Yield a diagnostic for each line that the tool's `pattern` matches."""
    for match in filter(None, map(tool.regex(tool.pattern).search, lines)):
        groups = {name: (value or "").strip() for name, value in match.groupdict().items()}
        printed, line = groups["file"], groups.get("line", "")
        path = job.places.path(printed) or join_path(job.check.cwd, posixpath.normpath(printed))
        yield Diagnostic(
            groups.get("rule") or tool.name,
            groups["message"],
            Location(path, int(line) or None if line.isdecimal() else None),
            _SEVERITIES.get(groups.get("severity", "").lower(), "error"),
        )


def count_files_read(tool: Tool, lines: Iterable[str], named: int) -> int | None:
    """Return how many files the tool's `proof` says that it read, or None if it is missing.

    A proof without a count stands for all the files that were `named` to it.
    """
    proof = tool.regex(tool.proof)
    matches = list(filter(None, map(proof.search, lines)))
    if not matches:
        return None
    if "files" not in proof.groupindex:
        return named
    counts = (match["files"] or "" for match in matches)
    return sum(int(count) for count in counts if count.isdecimal())
