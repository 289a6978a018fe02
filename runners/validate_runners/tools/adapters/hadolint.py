"""hadolint: reads its JSON, and lets pass what lies below the project's threshold."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from validate_core.api import Diagnostic, Evidence, Job, Location, ProcessResult, programs
from validate_runners.common.tool_engine.adapter import Batch, Invocation
from validate_runners.common.tool_engine.settings_files import settings_file
from validate_runners.tools.adapters.options import values_of
from validate_runners.tools.adapters.verdicts import OwnVerdict

_LEVELS = ("error", "warning", "info", "style")


class Hadolint(OwnVerdict):
    _failing: Sequence[str] = _LEVELS

    def run_batch(self, job: Job, invocation: Invocation, names: Sequence[str]) -> Batch:
        tree = job.settings.tree
        text = tree.read_source(settings_file(self.tool, tree, job.check.cwd) or "")
        stated = re.findall(r"""(?m)^failure-threshold:\s*["']?(\w+)""", text)
        level = ["info", *stated, *values_of(invocation.options, "--failure-threshold", "-t")][-1]
        self._failing = _LEVELS[: _LEVELS.index(level) + 1] if level in _LEVELS else _LEVELS
        return super().run_batch(job, invocation, names)

    def read_report(self, job: Job, outcome: ProcessResult, names: Sequence[str]) -> Batch | None:
        rows = programs.read_json_report(self.report_path(job))
        if not isinstance(rows, list):
            return None
        found = []
        for row in rows:
            each = Diagnostic(row["code"], row["message"], Location(row["file"], row["line"]))
            found.append(
                each if row["level"] in self._failing else replace(each, severity="warning")
            )
        return Batch(job.places.resolve(Evidence(diagnostics=tuple(found))), len(names))
