"""Tools that rate each function. Their thresholds judge one run, and another lists them all."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from validate_core.api import (
    Check,
    CheckError,
    Diagnostic,
    Evidence,
    Fault,
    Job,
    PlanContext,
    ProcessResult,
    Sample,
    join_path,
    programs,
    settings,
)
from validate_runners.common.tool_engine.adapter import Batch, Invocation
from validate_runners.common.tool_engine.settings_files import settings_file
from validate_runners.tools.adapters.options import values_of
from validate_runners.tools.adapters.whole_run import WholeRun, about, missed_limit, place_of

_CYCLOMATIC = "cyclomatic_complexity"
#: They override what the project's settings hide.
_RADON_EVERYTHING = ("--json", "--min=A", "--max=F", "--show-closures")


class _Function(NamedTuple):
    file: str
    name: str
    first: int
    last: int
    value: int


class Radon(WholeRun):
    """It fails on nothing, so only a bar can."""

    def detect(self, context: PlanContext) -> Iterator[Check]:
        is_asked = not context.wanted.isdisjoint(self.tool.provides)
        return (check for check in super().detect(context) if is_asked or check.command)

    def findings(self, job: Job, outcome: ProcessResult) -> Iterable[Diagnostic]:
        return ()

    def measure(self, job: Job, invocation: Invocation) -> Evidence:
        return _read_radon(job, "\n".join(self.printed(job)))


class RadonIndex(Radon):
    """The maintainability index of each module."""

    def detect(self, context: PlanContext) -> Iterator[Check]:
        """No other tool defines the index, so a bar need not name this one."""
        checks = list(super().detect(context))
        asked = {name.removeprefix("new_") for name in context.wanted} & {*self.tool.planned_for}
        if asked and not checks and any(map(self.tool.reads, context.tree.files)):
            checks = [self.check(".", f"a bar asks for {asked.pop()}")]
        return iter(checks)

    def measure(self, job: Job, invocation: Invocation) -> Evidence:
        samples, errors = [], []
        for name, rated in _radon_report("\n".join(self.printed(job))).items():
            place = place_of(job, name, 1)
            if place and "mi" not in rated:
                errors.append(Fault(f"radon could not read it: {rated.get('error')}", place))
            elif place:
                sample = Sample("maintainability_index", round(rated["mi"], 2), place, "the module")
                samples.append(sample)
                if place.path in job.settings.change.paths:
                    samples.append(replace(sample, measure=f"new_{sample.measure}"))
        return Evidence(samples=tuple(samples), errors=tuple(errors))


class Xenon(WholeRun):
    def findings(self, job: Job, outcome: ProcessResult) -> Iterator[Diagnostic]:
        for found in super().findings(job, outcome):
            is_block = found.place and found.place.line
            subject = found.message.partition('"')[0] if is_block else "the module"
            message = f"{subject} has a complexity of rank {found.message[-1]}"
            yield about(replace(found, message=message), subject)
        for line in outcome.lines():
            if match := re.match(r"ERROR:xenon:((total )?average complexity .*)", line):
                yield missed_limit(job, "total-average" if match[2] else "average", match[1])

    def measure(self, job: Job, invocation: Invocation) -> Evidence:
        """It prints only ranks. The numbers are those of the radon that it is installed with."""
        beside = [Path(invocation.program).resolve().parent]
        radon = job.find_tool("radon", folders=beside, hint="get it with `pip install radon`")
        given = invocation.options
        options = [f"--exclude={each}" for each in values_of(given, "-e", "--exclude")]
        options += [f"--ignore={each}" for each in values_of(given, "-i", "--ignore")]
        options += {"--no-assert"}.intersection(given)
        return _read_radon(job, self.output_of(job, [radon, "cc", *options, *_RADON_EVERYTHING]))


class Lizard(WholeRun):
    def findings(self, job: Job, outcome: ProcessResult) -> Iterable[Diagnostic]:
        return map(_about_its_function, super().findings(job, outcome))

    def measure(self, job: Job, invocation: Invocation) -> Evidence:
        text = self.output_of(job, [invocation.program, *invocation.options, "--csv"])
        rows = (row for row in csv.reader(text.splitlines()) if row[10:] and row[1].isdecimal())
        functions = (_Function(r[6], r[7], int(r[9]), int(r[10]), int(r[1])) for r in rows)
        return _samples(job, _CYCLOMATIC, functions)


class Complexipy(WholeRun):
    def run(self, job: Job) -> Evidence:
        # It updates the project's snapshot, and writes the reports that its settings name.
        job.move_to_copy()
        return super().run(job)

    def default_targets(self, job: Job) -> list[str]:
        tree = job.settings.tree
        path = settings_file(self.tool, tree, job.check.cwd) or ""
        section = ("tool", self.name) if path.endswith("pyproject.toml") else ()
        return [] if path and "paths" in settings.read_toml(tree, path, *section) else ["."]

    def findings(self, job: Job, outcome: ProcessResult) -> Iterator[Diagnostic]:
        for found in super().findings(job, outcome):
            name, value = found.message.split()
            yield about(
                replace(found, message=f"{name} has a cognitive complexity of {value}"), name
            )

    def measure(self, job: Job, invocation: Invocation) -> Evidence:
        report = job.out / "functions.json"
        words = [invocation.program, *invocation.options, "--failed=false", "--output-format=json"]
        words += [f"--output={report}", *self.targets(job)]
        ended = job.run(words, env=self.variables(job))
        rows = programs.read_json_report(report)
        if not (isinstance(rows, list) and all("line_start" in row for row in rows)):
            raise self.no_report(job, ended, words)
        keys = ("path", "function_name", "line_start", "line_end", "complexity")
        functions = (_Function(*(row[key] for key in keys)) for row in rows)
        unread = (Fault(line) for line in ended.lines() if "Failed to process" in line)
        return _samples(job, "cognitive_complexity", functions) + Evidence(errors=tuple(unread))


class Gocyclo(WholeRun):
    def read_report(self, job: Job, outcome: ProcessResult, names: Sequence[str]) -> Batch | None:
        # Without a threshold it lists every function, and none is a finding.
        if not outcome.exit:
            return Batch(Evidence(diagnostics=()), len(names))
        return super().read_report(job, outcome, names)

    def findings(self, job: Job, outcome: ProcessResult) -> Iterator[Diagnostic]:
        for found in super().findings(job, outcome):
            value, _, name = found.message.split()
            yield about(replace(found, message=f"{name} has a complexity of {value}"), name)

    def measure(self, job: Job, invocation: Invocation) -> Evidence:
        ignored = [
            f"-ignore={each}" for each in values_of(invocation.options, "-ignore", "--ignore")
        ]
        text = self.output_of(job, [invocation.program, *ignored])
        functions = []
        for match in re.finditer(self.tool.pattern, text, re.MULTILINE):
            value, _, name = match["message"].split()
            first = int(match["line"])
            last = _end_of_go_function(job, match["file"], first)
            functions.append(_Function(match["file"], name, first, last, int(value)))
        return _samples(job, _CYCLOMATIC, functions)


def _about_its_function(found: Diagnostic) -> Diagnostic:
    return about(found, found.message.partition(" has ")[0])


def _end_of_go_function(job: Job, name: str, first: int) -> int:
    """gocyclo gives no last line. gofmt puts a function's closing brace at the margin."""
    path = join_path(job.check.cwd, name)
    if path not in job.settings.change.paths:
        return first
    lines = job.settings.tree.read_source(path).split("\n")
    if lines[first - 1].rstrip().endswith("}"):
        return first
    return next((n for n, line in enumerate(lines, 1) if n > first and line[:1] == "}"), len(lines))


def _radon_report(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        raise CheckError(f"radon gave no report\n{text:.1000}") from None


def _read_radon(job: Job, text: str) -> Evidence:
    functions, unread = [], []
    for name, blocks in _radon_report(text).items():
        if isinstance(blocks, list):
            for each in (block for block in blocks if block["type"] != "class"):
                title = ".".join(filter(None, (each.get("classname"), each["name"])))
                lines = each["lineno"], each["endline"]
                functions.append(_Function(name, title, *lines, each["complexity"]))
        elif place := place_of(job, name):
            unread.append(Fault(f"radon could not read it: {blocks['error']}", place))
    # Safe: the change is not to blame for a file that it left alone, such as a broken fixture.
    errors = tuple(f for f in unread if f.place and f.place.path in job.settings.change.paths)
    notes = tuple(fault for fault in unread if fault not in errors)
    return _samples(job, _CYCLOMATIC, functions) + Evidence(errors=errors, notes=notes)


def _samples(job: Job, measure: str, functions: Iterable[_Function]) -> Evidence:
    """Return a sample for each function, and a second one for each that the change touches."""
    change, samples = job.settings.change, []
    for each in dict.fromkeys(functions):
        if not (place := place_of(job, each.file, each.first)):
            continue
        samples.append(Sample(measure, each.value, place, each.name))
        if place.path in change.paths and any(
            # A hunk that only deletes has no new lines, and stands between two.
            hunk.new.start <= each.last and max(hunk.new.stop, hunk.new.start + 1) > each.first
            for hunk in change.hunks(place.path)
        ):
            samples.append(Sample(f"new_{measure}", each.value, place, each.name))
    return Evidence(samples=tuple(samples))
