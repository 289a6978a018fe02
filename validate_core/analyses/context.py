"""What an analysis works with."""

from __future__ import annotations

from collections.abc import Sequence

from validate_core.analyses.scratch_copy import ScratchCopy
from validate_core.execute.baseline import id_at_base
from validate_core.execute.scratch import ScratchRunner
from validate_core.jobs.job import Job
from validate_core.records.evidence import TestCase
from validate_core.records.result import Result
from validate_core.records.run import Plan


class AnalysisContext:
    """The change, the checks' results, and the means to run the checks again."""

    def __init__(
        self,
        job: Job,
        plan: Plan,
        results: Sequence[Result],
        scratch: ScratchRunner,
        copy: ScratchCopy,
    ) -> None:
        #: Starts processes in the work tree, and keeps the analysis's log and deadline.
        self.job = job
        self.change = job.settings.change
        self.plan = plan
        self.results = tuple(results)
        #: Runs a check in a new copy of the base or of the work tree.
        self.scratch = scratch
        #: One copy of the work tree, for many runs with small edits.
        self.copy = copy

    def id_at_base(self, test: TestCase) -> str:
        """Return the id that `test` had at the base, before its file was renamed."""
        return id_at_base(test, self.change)
