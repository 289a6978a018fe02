"""pylint's score, which is one for all its files."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import Check, Evidence, Job, PlanContext, ProcessResult
from validate_runners.common.tool_engine.adapter import Batch
from validate_runners.common.tool_engine.settings_files import settings_file
from validate_runners.tools.adapters import excludes

_SCORE = "pylint_score"
_RATED = re.compile(r"Your code has been rated at (-?[\d.]+)/10")


class Pylint(excludes.Pylint):
    def detect(self, context: PlanContext) -> Iterator[Check]:
        """Where the project doesn't use it, it runs for its score alone."""
        for check in super().detect(context):
            is_used = check.origin or settings_file(self.tool, context.tree, check.cwd)
            yield check if is_used else replace(check, provides=(_SCORE,))

    def run(self, job: Job) -> Evidence:
        evidence = super().run(job)
        if tuple(job.check.provides) != (_SCORE,):
            return evidence
        # Safe: the bar on the score decides. No one asked that it find nothing.
        notes = tuple(replace(each, severity="note") for each in evidence.diagnostics or ())
        return replace(evidence, diagnostics=notes)

    def _batches(self, job: Job, paths: Sequence[str]) -> list[list[str]]:
        batches = super()._batches(job, paths)
        if _SCORE in job.settings.wanted:
            return [[name for batch in batches for name in batch]]
        return batches

    def cache_inputs(self, job: Job) -> Sequence[str]:
        return [*super().cache_inputs(job), str(_SCORE in job.settings.wanted)]

    def read_report(self, job: Job, outcome: ProcessResult, names: Sequence[str]) -> Batch | None:
        batch = super().read_report(job, outcome, names)
        rated = next(filter(None, map(_RATED.match, outcome.lines())), None)
        # Only then is it sure to have read every file.
        if not (batch and rated and _SCORE in job.settings.wanted):
            return batch
        return Batch(batch.evidence + Evidence(measures={_SCORE: float(rated[1])}), batch.read)
