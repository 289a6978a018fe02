"""Runs a formatter without letting it write, and turns what it would change into findings."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from validate_core.api import Diagnostic, Evidence, Location, fingerprint, lazy_imports
from validate_runners.common.tool_engine.adapter import Batch, Invocation, PlainAdapter

if TYPE_CHECKING:
    from validate_core.api import Job, ProcessResult

with lazy_imports():
    from validate_runners.common.tool_engine import hunks, printed_diffs

#: Each costs a start of the tool, and a new setting can upset every file of a project.
_MAX_UNTOUCHED_FILES_PRINTED = 5


class Formatter(PlainAdapter):
    def run_batch(self, job: Job, invocation: Invocation, names: Sequence[str]) -> Batch:
        words = self.command_line(job, invocation, names)
        outcome = self.start(job, words)
        unparsed = list(dict.fromkeys(self._unparsed(job, outcome)))
        if outcome.exit not in self.tool.exit_codes and not unparsed:
            raise self.no_report(job, outcome, words)
        printed = self.report_path(job).read_bytes().decode("utf-8", "replace").split("\n")
        if self.tool.formatter == "diff":
            found = list(self._from_diff(job, printed))
        else:
            listed = (job.places.path(line.strip()) for line in printed if line.strip())
            found = list(self.from_files(job, invocation, filter(None, listed)))
        if outcome.exit and not (found or unparsed):
            raise self.no_report(job, outcome, words)
        # Safe: the findings explain it. Which code it was would only differ from the base's.
        return Batch(Evidence(min(outcome.exit, 1), diagnostics=(*unparsed, *found)), len(names))

    def start(self, job: Job, words: Sequence[str]) -> ProcessResult:
        folder, variables = self.working_folder(job), self.variables(job)
        return job.run(words, cwd=folder, env=variables, stdout=self.report_path(job))

    def _unparsed(self, job: Job, outcome: ProcessResult) -> Iterator[Diagnostic]:
        if not (self.tool.pattern and outcome.exit):
            return
        pattern = self.tool.regex(self.tool.pattern, re.MULTILINE)
        for match in pattern.finditer("\n".join(outcome.lines())):
            if path := job.places.path(match["file"] or ""):
                line = match.groupdict().get("line") or ""
                place = Location(path, int(line) or None if line.isdecimal() else None)
                yield Diagnostic("syntax", f"{self.name} can't parse it: {match['message']}", place)

    def _from_diff(self, job: Job, printed: Sequence[str]) -> Iterator[Diagnostic]:
        by_path: dict[str, dict[Diagnostic, None]] = {}
        for passage in printed_diffs.passages(printed):
            path = job.places.path(passage.name) or passage.name
            # A module that two targets share is printed twice.
            by_path.setdefault(path, {}).update(
                (hunks.finding(self.name, path, passage.line, hunk), None)
                for hunk in hunks.between(passage.before, passage.after)
            )
        for path, found in by_path.items():
            yield from found or [hunks.invisible(self.name, path)]

    def from_files(
        self, job: Job, invocation: Invocation, paths: Iterable[str]
    ) -> Iterator[Diagnostic]:
        """Yield the findings in files that the tool has said it would change."""
        run, untouched = job.settings, 0
        for path in dict.fromkeys(paths):
            if path in run.change.paths:
                yield from self._from_file(job, invocation, path)
                continue
            # It is the same file at the base, so one finding for all of it can be matched there.
            untouched += 1
            first = Diagnostic(hunks.RULE, f"{self.name} would reformat this file", Location(path))
            if untouched <= _MAX_UNTOUCHED_FILES_PRINTED and not run.is_copy:
                first = self._from_file(job, invocation, path)[0]
            yield replace(first, content=fingerprint(path))

    def _from_file(self, job: Job, invocation: Invocation, path: str) -> list[Diagnostic]:
        source, formatted = job.settings.root / path, job.out / "formatted"
        words = [invocation.program]
        for word in self.tool.print_command[1:]:
            name = self.relative_paths(job, [path])[0]
            is_options = word == "{options}"
            words += invocation.options if is_options else [word.replace("{file}", f"./{name}")]
        piped = ["sh", "-c", 'exec "$@" <"$0"', str(source), *words]
        folder, variables = self.working_folder(job), self.variables(job)
        outcome = job.run(piped, cwd=folder, env=variables, stdout=formatted)
        if outcome.exit:
            raise self.no_report(job, outcome, words)
        return hunks.findings_in_file(self.name, path, source.read_bytes(), formatted.read_bytes())
