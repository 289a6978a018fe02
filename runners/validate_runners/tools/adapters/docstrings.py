"""interrogate and pydocstyle."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from validate_core.api import (
    CheckError,
    Diagnostic,
    Evidence,
    Job,
    Location,
    ProcessResult,
    Sample,
    fingerprint,
)
from validate_runners.common.tool_engine.adapter import Invocation
from validate_runners.tools.adapters.whole_run import WholeRun, missed_limit, place_of

_MEASURE = "docstring_coverage_pct"
_ROW = re.compile(
    r"\| +(?P<name>.+?) \((?:module|L(?P<line>\d+))\) +\| +(?P<status>COVERED|MISSED)"
)


class Interrogate(WholeRun):
    def run(self, job: Job) -> Evidence:
        # Its settings may ask for a badge.
        job.move_to_copy()
        return super().run(job)

    def findings(self, job: Job, outcome: ProcessResult) -> Iterator[Diagnostic]:
        if said := re.search(r"RESULT: FAILED \((.*)\)", "\n".join(self.printed(job)[-3:])):
            changed = job.settings.change.paths
            missing = [each for each in self._samples(job) if not each.value]
            missing.sort(key=lambda each: each.place.path not in changed)
            cited = [f"{each.place}: {each.name} has none" for each in missing[:5]]
            message = "\n".join([f"Too few docstrings ({said[1]})", *cited])
            yield missed_limit(job, "fail-under", message)

    def measure(self, job: Job, invocation: Invocation) -> Evidence:
        samples = list(self._samples(job))
        total = re.search(r"\| TOTAL +\| +(\d+) \|", "\n".join(self.printed(job)[-4:]))
        if not (total and samples):
            raise CheckError("interrogate listed nothing that could have a docstring", cause="code")
        change = job.settings.change
        new = [
            Sample(f"new_{_MEASURE}", each.value, each.place, each.name, whole=1)
            for each in samples
            if (each.place.line or 1) in change.changed_lines(each.place.path)
        ]
        return Evidence(samples=(*samples, *new))

    def _samples(self, job: Job) -> Iterator[Sample]:
        """Yield the rows of its table, where a file's row comes before those of its contents."""
        text = self.printed(job)
        title = re.search(r"Coverage for (.*/) =*$", "\n".join(text[:3]), re.MULTILINE)
        folder, file = title[1] if title else "", None
        for row in filter(None, map(_ROW.match, text)):
            if not row["line"]:
                file = place_of(job, folder + row["name"])
            if file:
                place = Location(file.path, int(row["line"]) if row["line"] else None)
                yield Sample(_MEASURE, int(row["status"] == "COVERED"), place, row["name"], whole=1)


class Pydocstyle(WholeRun):
    def default_targets(self, job: Job) -> list[str]:
        return []

    def findings(self, job: Job, outcome: ProcessResult) -> Iterator[Diagnostic]:
        """A finding is a line with its place, and then one with its code."""
        for first, second in pairwise(self.printed(job)):
            where = re.match(r"(.+?):(\d+) ((?:in|at) .*):$", first)
            what = re.match(r"\s+(D\d+): (.*)", second)
            if where and what and (place := place_of(job, where[1], int(where[2]))):
                message = f"{what[2]} ({where[3]})"
                yield Diagnostic(what[1], message, place, content=fingerprint(where[3]))
