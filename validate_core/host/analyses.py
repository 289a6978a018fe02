"""A step after the checks, which can only add evidence. See docs/api/analyses.md."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from validate_core.analyses.context import AnalysisContext
    from validate_core.host.interfaces import MissingTool, PlanContext
    from validate_core.jobs.job import Job
    from validate_core.records.check import Check
    from validate_core.records.evidence import Evidence, Value
    from validate_core.records.result import Result

#: The `runner` of the check that stands for an analysis in a plan. Its `tool` is the analysis.
ANALYSIS_RUNNER = "analysis"


class Analysis:
    """Subclass it, and return an instance from the hook `validate_analyses`.

    It gives a result record of its own with `run`, or adds to the checks' with `measure_check`.
    """

    name: str
    #: The measures that `run` gives.
    provides: tuple[str, ...] = ()
    #: The measures that `run` needs the checks to take, as if a bar had asked for them.
    requires: tuple[str, ...] = ()
    #: The keys that a check which declares it may set under `options`.
    options: tuple[str, ...] = ()
    #: The measures that `measure_check` gives. It is called only if a bar asks for one.
    check_measures: tuple[str, ...] = ()

    def is_wanted(self, context: PlanContext) -> bool:
        """Return whether to plan `run`: by default, if a bar asks for one of its measures."""
        return not context.wanted.isdisjoint(self.provides)

    def run(self, context: AnalysisContext) -> Evidence:
        """Return its measures and diagnostics. Raise CheckError if no answer can be had."""
        raise NotImplementedError("it is planned, but defines no `run`")

    def measure_check(
        self, context: AnalysisContext, check: Check, result: Result
    ) -> Mapping[str, Value]:
        """Return measures to add to the result of one check."""
        return {}

    def missing_tools(self, job: Job) -> Iterable[MissingTool]:
        """Return what `run` needs and the machine lacks, for `validate doctor`."""
        return ()


def is_analysis(check: Check) -> bool:
    return check.runner == ANALYSIS_RUNNER


def without_analyses(checks: Iterable[Check]) -> list[Check]:
    """Return the checks that runners run."""
    return [check for check in checks if not is_analysis(check)]
