"""tsd: reads its list, in which each file's name stands above its findings."""

from __future__ import annotations

import re
from collections.abc import Sequence

from validate_core.api import Diagnostic, Evidence, Job, Location, ProcessResult
from validate_runners.common.tool_engine.adapter import Batch, PlainAdapter

_FILE = re.compile(r"\s*(\S.*?\.(?:[cm]?tsx?|json))(?::\d+:\d+)?\s*")
_FINDING = re.compile(r"\s*(?P<sign>[✖×⚠‼])\s+(?:(?P<line>\d+):\d+\s+)?(?P<message>.*\S)")


class Tsd(PlainAdapter):
    def start(self, job: Job, words: Sequence[str]) -> ProcessResult:
        return job.run(words, cwd=self.working_folder(job), env=self.variables(job))

    def read_report(self, job: Job, outcome: ProcessResult, names: Sequence[str]) -> Batch | None:
        found, path = [], None
        for line in outcome.lines():
            if path and (match := _FINDING.match(line)):
                place = Location(path, int(match["line"] or 0) or None)
                fails = match["sign"] in "✖×"
                found.append(
                    Diagnostic("tsd", match["message"], place, "error" if fails else "note")
                )
            elif header := _FILE.fullmatch(line):
                path = job.places.path(header[1]) or path
        is_unexplained = outcome.exit and not found
        return None if is_unexplained else Batch(Evidence(diagnostics=tuple(found)), len(names))
