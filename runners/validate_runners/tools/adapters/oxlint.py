"""oxlint, which fails when its settings leave out every file that it was given."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from validate_core.api import Job, ProcessResult
from validate_runners.tools.adapters.verdicts import OwnVerdict


class Oxlint(OwnVerdict):
    def start(self, job: Job, words: Sequence[str]) -> ProcessResult:
        outcome = super().start(job, words)
        # Only recent versions have an option for this.
        has_no_files = any(line.startswith("No files found to lint") for line in outcome.lines())
        return replace(outcome, exit=0) if has_no_files else outcome
