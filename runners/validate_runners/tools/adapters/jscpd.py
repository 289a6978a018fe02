"""jscpd: reads its clones, and the lines of each file that it compared."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from validate_core.api import (
    CheckError,
    Diagnostic,
    Evidence,
    Job,
    ProcessResult,
    Sample,
    fingerprint,
    join_path,
    programs,
    settings,
)
from validate_runners.common.tool_engine.adapter import Invocation
from validate_runners.tools.adapters.whole_run import WholeRun, missed_limit, place_of

_MEASURE = "duplicated_lines_pct"
#: Since version 5, only these put each file's lines in the report.
_EACH_FILE = ("--summary", "--summary-top=1000000")


class Jscpd(WholeRun):
    def report_path(self, job: Job) -> Path:
        return job.out / "jscpd-report.json"

    def start(self, job: Job, words: Sequence[str]) -> ProcessResult:
        self.report_path(job).unlink(missing_ok=True)
        return job.run(words, env=self.variables(job))

    def default_targets(self, job: Job) -> list[str]:
        own = settings.read_json(job.settings.tree, join_path(job.check.cwd, ".jscpd.json"))
        return [] if "path" in own else ["."]

    def findings(self, job: Job, outcome: ProcessResult) -> Iterator[Diagnostic]:
        if not outcome.exit:
            return
        clones = self._report(job)["duplicates"]
        said = next((line for line in outcome.lines() if "over threshold" in line), None)
        changed = job.settings.change.paths
        samples = [each for clone in clones for each in _clone(job, clone, clone["lines"])]
        if said:
            samples.sort(key=lambda each: each.place.path not in changed)
            cited = [f"{each.place} is {each.name}" for each in samples[:5]]
            yield missed_limit(job, "threshold", "\n".join([said.partition("jscpd ")[2], *cited]))
            return
        # With --exit-code, any clone fails it.
        for clone in clones:
            for each in _clone(job, clone, clone["lines"]):
                content = fingerprint(*clone.get("fragment", "").split())
                yield Diagnostic("clone", f"This is {each.name}", each.place, content=content)

    def measure(self, job: Job, invocation: Invocation) -> Evidence:
        report = self._report(job)
        if not (sizes := _lines_by_file(report)):
            listing = invocation._replace(options=(*invocation.options, *_EACH_FILE))
            self.start(job, self.command_line(job, listing, ()))
            sizes = _lines_by_file(report := self._report(job))
        change, samples = job.settings.change, []
        for name, lines in sizes.items():
            if place := place_of(job, name):
                samples.append(Sample(_MEASURE, 0, place, whole=lines))
                if changed := change.changed_lines(place.path):
                    samples.append(Sample(f"new_{_MEASURE}", 0, place, whole=len(changed)))
        clones, total = report["duplicates"], report["statistics"]["total"]
        if not samples:
            raise CheckError("jscpd compared no file", cause="code")
        # Before version 5, its total leaves out one line of each clone.
        less = int(sum(each["lines"] - 1 for each in clones) == total["duplicatedLines"])
        samples += [each for c in clones for each in _clone(job, c, c["lines"] - less)]
        return Evidence(samples=(*samples, *_changed_clones(job, clones)))

    def _report(self, job: Job) -> Mapping[str, Any]:
        report = programs.read_json_report(self.report_path(job))
        if not (isinstance(report, dict) and "duplicates" in report):
            raise CheckError("jscpd gave no report")
        return report


def _lines_by_file(report: Mapping[str, Any]) -> dict[str, int]:
    formats = settings.table(report, "statistics", "formats").values()
    sources = (pair for each in formats for pair in settings.table(each, "sources").items())
    summed = settings.table(report, "summary").get("files", ())
    return {name: row["lines"] for name, row in sources} or {r["path"]: r["lines"] for r in summed}


def _clone(job: Job, clone: Mapping[str, Any], lines: int) -> Iterator[Sample]:
    """Yield the clone once: at its changed side if it has one, else at the second."""
    sides = [clone["secondFile"], clone["firstFile"]]
    here, there = sorted(sides, key=lambda side: not _changed_in(job, side))
    if place := place_of(job, here["name"], here["start"]):
        yield Sample(_MEASURE, lines, place, _same_as(job, there))


def _changed_clones(job: Job, clones: Sequence[Mapping[str, Any]]) -> Iterator[Sample]:
    counted: set[tuple[str, int]] = set()
    for clone in clones:
        sides = [clone["secondFile"], clone["firstFile"]]
        here, there = sorted(sides, key=lambda side: -len(_changed_in(job, side)))
        lines = {(here["name"], line) for line in _changed_in(job, here)} - counted
        if lines and (place := place_of(job, here["name"], here["start"])):
            counted |= lines
            yield Sample(f"new_{_MEASURE}", len(lines), place, _same_as(job, there))


def _changed_in(job: Job, side: Mapping[str, Any]) -> frozenset[int]:
    place = place_of(job, side["name"])
    changed = job.settings.change.changed_lines(place.path) if place else frozenset()
    return changed.intersection(range(side["start"], side["end"] + 1))


def _same_as(job: Job, side: Mapping[str, Any]) -> str:
    return (
        f"the same as {place_of(job, side['name']) or side['name']}:{side['start']}-{side['end']}"
    )
