"""detect-secrets as a project runs it: with all its detectors, less what its baseline holds."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.api import (
    Check,
    Diagnostic,
    Evidence,
    Job,
    Location,
    PlanContext,
    ProcessResult,
    fingerprint,
    join_path,
    programs,
    settings,
)
from validate_runners.common.own_checks import reader, tool_uses
from validate_runners.common.tool_engine.adapter import Batch, Invocation, PlainAdapter
from validate_runners.tools.adapters.options import values_of, without
from validate_runners.tools.adapters.secrets.allowed import BASELINE


class DetectSecrets(PlainAdapter):
    def own_checks(self, context: PlanContext) -> list[Check]:
        """`detect-secrets scan` only prints, so a pipeline fails on nothing but the hook."""
        if not reader.steps(context.tree):
            return []
        steps = tool_uses.steps_of(context.tree, self.tool)
        failing = {str(step.place) for step in steps if step.program.endswith("-hook")}
        return [check for check in super().own_checks(context) if check.origin in failing]

    def command_line(self, job: Job, invocation: Invocation, names: Sequence[str]) -> list[str]:
        options = without(invocation.options, "--baseline")
        if (baseline := self._baseline(job)) in job.settings.tree:
            # It takes its detectors and filters from the baseline, and then writes to it.
            options += (
                "--baseline",
                str(shutil.copyfile(job.settings.root / baseline, _copy(job))),
            )
        names = [name[2:] if name[2] != "-" else name for name in names]
        names = [name for name in names if join_path(job.check.cwd, name) != baseline]
        return super().command_line(job, invocation._replace(options=options), names)

    def read_report(self, job: Job, outcome: ProcessResult, names: Sequence[str]) -> Batch | None:
        report = programs.read_json_report(
            _copy(job) if _copy(job).exists() else self.report_path(job)
        )
        if not (isinstance(report, dict) and "results" in report):
            return None
        listed = settings.read_json(job.settings.tree, self._baseline(job), "results")
        found = [
            Diagnostic(
                f"secret/{row['type'].lower().replace(' ', '-')}",
                f"Possible secret: {row['type']}",
                Location(join_path(job.check.cwd, name), row.get("line_number")),
                content=fingerprint(row["hashed_secret"]),
            )
            for name, rows in report["results"].items()
            for row in rows
            if row["hashed_secret"] not in {each["hashed_secret"] for each in listed.get(name, ())}
        ]
        return Batch(Evidence(diagnostics=tuple(found)), len(names))

    def run_batch(self, job: Job, invocation: Invocation, names: Sequence[str]) -> Batch:
        """Exit as its hook does."""
        evidence, read = super().run_batch(job, invocation, names)
        return Batch(replace(evidence, exit=int(bool(evidence.diagnostics))), read)

    def _baseline(self, job: Job) -> str:
        named = values_of(self.own_options(job), "--baseline")
        return join_path(job.check.cwd, named[-1] if named else BASELINE)


def _copy(job: Job) -> Path:
    return job.out / "baseline.json"
