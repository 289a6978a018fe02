"""knip: reads its JSON, which lists the unused files, exports and dependencies of each file."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from validate_core.api import (
    Diagnostic,
    Evidence,
    Job,
    Location,
    ProcessResult,
    fingerprint,
    join_path,
    programs,
    settings,
)
from validate_runners.common.tool_engine.adapter import Batch
from validate_runners.common.tool_engine.settings_files import settings_file
from validate_runners.tools.adapters.verdicts import OwnVerdict

_WORDS = {
    "files": "unused file",
    "dependencies": "unused dependency",
    "devDependencies": "unused development dependency",
    "unlisted": "unlisted dependency",
    "binaries": "unlisted program",
    "unresolved": "unresolved import",
    "exports": "unused export",
    "types": "unused exported type",
    "enumMembers": "unused member of an enum",
    "classMembers": "unused member of a class",
    "duplicates": "duplicate export",
}


class Knip(OwnVerdict):
    def read_report(self, job: Job, outcome: ProcessResult, names: Sequence[str]) -> Batch | None:
        report = programs.read_json_report(self.report_path(job))
        if not (isinstance(report, dict) and "issues" in report):
            return None
        # Before version 6, unused files have a list of their own.
        rows = [{"file": name, "files": [name]} for name in report.get("files", ())]
        levels = self._levels(job)
        found = []
        for row in (*rows, *report["issues"]):
            path = join_path(job.check.cwd, row["file"])
            for kind in sorted(row.keys() - {"file", "owners"}):
                found += [
                    _diagnostic(kind, path, item, warns=levels.get(kind) == "warn")
                    for item in _items(row[kind])
                ]
        return Batch(Evidence(diagnostics=tuple(found)), len(names))

    def _levels(self, job: Job) -> Mapping[str, Any]:
        """Return the level of each kind of issue. The report doesn't tell."""
        path = settings_file(self.tool, job.settings.tree, job.check.cwd) or ""
        section = ["knip"] if path.endswith("package.json") else []
        return settings.read_json(job.settings.tree, path, *section, "rules", comments=True)


def _items(value: Any) -> Iterator[Mapping[str, Any]]:
    """Yield the issues in a value. Duplicates come in lists, and members under their owner."""
    if isinstance(value, str):
        yield {"name": value}
    elif isinstance(value, dict) and isinstance(value.get("name"), str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _items(each)


def _diagnostic(kind: str, path: str, item: Mapping[str, Any], *, warns: bool) -> Diagnostic:
    name = item["name"].rpartition("/")[2] if kind == "files" else item["name"]
    message, place = f"{_WORDS.get(kind, kind)}: {name}", Location(path, item.get("line"))
    return Diagnostic(kind, message, place, "warning" if warns else "error", fingerprint(name))
