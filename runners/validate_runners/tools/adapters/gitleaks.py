"""gitleaks: scans a folder with only the files to check, and never passes a secret on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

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
)
from validate_runners.common.tool_engine import planning, scope, settings_files
from validate_runners.common.tool_engine.adapter import Batch, Invocation
from validate_runners.tools.adapters.staged import Staged


class Gitleaks(Staged):
    def detect(self, context: PlanContext) -> Iterator[Check]:
        """It answers a bar in place of our own scan, if the project uses it and it is installed."""
        asked = scope.asked_for(context, ("secrets", "security_findings"))
        if not (asked and planning.can_run(context, self.tool, ".")):
            yield from super().detect(context)
        elif own := self.own_checks(context):
            yield from own
        elif settings_files.settings_file(self.tool, context.tree, "."):
            yield self.check(".", asked)

    def files_to_copy(self, job: Job, invocation: Invocation, names: Sequence[str]) -> list[str]:
        """It takes one folder, and the project's holds ignored and installed files too."""
        values = (word.rpartition("=")[2] for word in invocation.options)
        named = [join_path(job.check.cwd, name) for name in (*names, *values)]
        return [*named, *filter(self.is_setting, job.settings.tree.files)]

    def read_report(self, job: Job, outcome: ProcessResult, names: Sequence[str]) -> Batch | None:
        rows = programs.read_json_report(self.report_path(job))
        if not isinstance(rows, list):
            return None
        found = []
        for row in rows:
            path, line = join_path(job.check.cwd, row["File"]), row["StartLine"]
            lines = job.settings.tree.read_source(path).split("\n")[line - 1 : row["EndLine"]]
            # Another secret in the place of an old one is a new finding.
            content = fingerprint(*map(str.strip, lines))
            # Reports quote no source for a rule that is about a secret.
            rule, place = f"secret/{row['RuleID']}", Location(path, line)
            found.append(Diagnostic(rule, row["Description"], place, content=content))
        return Batch(Evidence(diagnostics=tuple(found)), len(names))
