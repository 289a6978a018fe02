"""Running the analyses. Whatever one does, the checks' own evidence stays as it was."""

from __future__ import annotations

import logging
import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from validate_core.errors import CheckError
from validate_core.execute.attempt import Attempt, collect_evidence
from validate_core.execute.context import RunContext
from validate_core.execute.scratch import ScratchRunner
from validate_core.execute.status import to_result
from validate_core.host.analyses import ANALYSIS_RUNNER, Analysis, is_analysis, without_analyses
from validate_core.lazy import lazy_imports
from validate_core.listener import Listener
from validate_core.masking.secrets import mask_file
from validate_core.records.check import Check, slug
from validate_core.records.evidence import Evidence, Value
from validate_core.records.result import Result

with lazy_imports():
    from validate_core.analyses import context as analysis_context
    from validate_core.analyses import scratch_copy

logger = logging.getLogger(__name__)


def run_analyses(
    context: RunContext, scratch: ScratchRunner, results: Sequence[Result], listener: Listener
) -> tuple[Result, ...]:
    """Return `results` with the measures that analyses add, and then the analyses' records."""
    planned = _chosen_checks(context, results)
    measuring = [
        analysis
        for analysis in context.session.host.analyses.values()
        if not context.plan.wanted.isdisjoint(analysis.check_measures)
    ]
    if not (planned or measuring) or context.stopped_early(results):
        return tuple(results)
    with scratch_copy.scratch_copy(context, scratch.copies) as copy:
        stage = _Stage(context, scratch, copy, results, listener)
        for analysis in measuring:
            stage.measure_checks(analysis)
        for check in planned:
            stage.run(check)
    return (*stage.results, *stage.records)


def _chosen_checks(context: RunContext, results: Sequence[Result]) -> list[Check]:
    """Return the planned analyses. Where `--only` left checks out, just those that it names."""
    checks = [check for check in context.plan.checks if is_analysis(check)]
    if len(results) == len(without_analyses(context.plan.checks)):
        return checks
    return [check for check in checks if check.check_id in context.session.request.only]


class _Stage:
    def __init__(
        self,
        context: RunContext,
        scratch: ScratchRunner,
        copy: scratch_copy.ScratchCopy,
        results: Sequence[Result],
        listener: Listener,
    ) -> None:
        self._context = context
        self._scratch = scratch
        self._copy = copy
        self._listener = listener
        self._checks = {check.check_id: check for check in context.plan.checks}
        self._began = time.monotonic() - max(map(_end, results), default=0)
        #: The checks' results, with the measures added so far.
        self.results = list(results)
        #: The analyses' own.
        self.records: list[Result] = []

    def measure_checks(self, analysis: Analysis) -> None:
        """Add its measures to the checks' results. Only a failure gives it a record."""
        check = Check(self._free_id(analysis), ANALYSIS_RUNNER, tool=analysis.name)
        measured: list[Result] = []

        def measure(context: analysis_context.AnalysisContext) -> Evidence:
            for result in self.results:
                given = analysis.measure_check(context, self._checks[result.check_id], result)
                added = {name: given[name] for name in analysis.check_measures if name in given}
                _verify_values(added)
                logger.info("%s: `%s` measures %s", result.check_id, analysis.name, added or "none")
                new = {name: value for name, value in added.items() if name not in result.measures}
                measured.append(replace(result, measures={**result.measures, **new}))
            return Evidence()

        started = time.monotonic()
        attempt = self._attempt(check, measure)
        if attempt.evidence.errors:
            self._record(check, attempt, started)
        else:
            self.results = measured
            self._context.log_path(check).unlink()

    def run(self, check: Check) -> None:
        analysis = self._context.session.host.analyses[check.tool]

        def analyse(context: analysis_context.AnalysisContext) -> Evidence:
            evidence = analysis.run(context)
            if evidence.tests is not None or evidence.coverage is not None:
                raise CheckError(f"the analysis `{analysis.name}` may give no tests or coverage")
            _verify_values(evidence.measures)
            values = ", ".join(f"{name} {value}" for name, value in evidence.measures.items())
            return replace(evidence, examined=evidence.examined or values)

        self._listener.started(check)
        started = time.monotonic()
        self._record(check, self._attempt(check, analyse), started)

    def _attempt(
        self, check: Check, step: Callable[[analysis_context.AnalysisContext], Evidence]
    ) -> Attempt:
        log = self._context.log_path(check)
        job = self._context.job(check, self._context.settings, log)
        context = analysis_context.AnalysisContext(
            job, self._context.plan, self.results, self._scratch, self._copy
        )
        try:
            attempt = collect_evidence(job, lambda: step(context), f"analysis `{check.tool}`")
        finally:
            log.touch()
            mask_file(log)
        return replace(attempt, attachments=self._context.keep_attachments(job))

    def _record(self, check: Check, attempt: Attempt, started: float) -> None:
        result = to_result(check, attempt)
        # Its diagnostics must not count towards a bar on the linters' findings.
        own = {*check.provides, *attempt.evidence.measures}
        measures: dict[str, Value] = {"duration_s": attempt.duration_s}
        for name, value in result.measures.items():
            if name in own or name.removeprefix("new_") in own:
                measures[name] = value
        result = replace(
            result,
            measures=measures,
            raw_log_path=self._context.session.published(self._context.log_path(check)),
            started_s=round(started - self._began, 3),
            duration_s=attempt.duration_s,
        )
        self._listener.finished(result)
        self.records.append(result)

    def _free_id(self, analysis: Analysis) -> str:
        taken = {name.lower() for name in self._checks}
        check_id = f"analysis.{slug(analysis.name)}"
        while check_id in taken:
            check_id += "_"
        return check_id


def _verify_values(measures: Mapping[str, object]) -> None:
    for name, value in measures.items():
        is_number = isinstance(value, int | float) and math.isfinite(value)
        if not (is_number or isinstance(value, str)):
            raise ValueError(f"its measure `{name}` is {value!r}, not a number or a string")


def _end(result: Result) -> float:
    return result.started_s + result.duration_s
