"""For linters that pass on some of what they print: only what fails the tool itself blocks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import Diagnostic, Job, Tool, join_path
from validate_runners.common.tool_engine.adapter import Batch, Invocation, PlainAdapter


class OwnVerdict(PlainAdapter):
    def run_batch(self, job: Job, invocation: Invocation, names: Sequence[str]) -> Batch:
        batch = as_the_tool_judges(self.tool, invocation, super().run_batch(job, invocation, names))
        if "{files}" in self.tool.command:
            return batch
        found = tuple(self._in_scope(job, names, batch.evidence.diagnostics or ()))
        return Batch(replace(batch.evidence, diagnostics=found), batch.read)

    def _in_scope(
        self, job: Job, names: Sequence[str], found: Sequence[Diagnostic]
    ) -> Iterator[Diagnostic]:
        """A tool that finds its own files also reads those that the project's command doesn't."""
        chosen = {join_path(job.check.cwd, name) for name in names}
        for each in found:
            path = each.place.path if each.place else ""
            is_outside = self.tool.reads(path) and path not in chosen
            yield replace(each, severity="note") if is_outside else each


def as_the_tool_judges(tool: Tool, invocation: Invocation, batch: Batch) -> Batch:
    """Return `batch` with a note for each finding that the tool's exit code doesn't rest on."""
    evidence, found = batch.evidence, batch.evidence.diagnostics or ()
    options = f" {' '.join(invocation.options).replace('=', ' ')} "
    is_strict = any(f" {option} " in options for option in tool.strict_options)
    passing = {"error", "warning"}
    if evidence.exit:
        # With no error to fail on, it failed on its warnings.
        has_errors = any(each.severity == "error" for each in found)
        passing = {"warning"} if has_errors and not is_strict else set()
    found = tuple(replace(d, severity="note") if d.severity in passing else d for d in found)
    # Some codes tell the kinds of finding, and would differ from the base's once one is fixed.
    return Batch(replace(evidence, exit=min(evidence.exit, 1), diagnostics=found), batch.read)
