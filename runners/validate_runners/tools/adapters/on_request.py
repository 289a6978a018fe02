"""Tools that are too slow, or need too much, to run unless a bar or a check asks for them."""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Iterator

from validate_core.api import Check, Job, NotRun, PlanContext, lazy_imports
from validate_runners.common.own_checks import reader
from validate_runners.common.tool_engine.adapter import PlainAdapter

with lazy_imports():
    from validate_runners.common.own_checks import tool_uses


class OnRequest(PlainAdapter):
    is_bundled = False

    def detect(self, context: PlanContext) -> Iterator[Check]:
        """A bar that names the tool gets its `own_checks`."""
        return iter(())

    def not_run(self, context: PlanContext) -> Iterator[NotRun]:
        """Yield the project's own uses, unless they are planned or a bar may have named them."""
        if not reader.steps(context.tree) or any(self.detect(context)):
            return
        if any(check.options.get("tool") == self.name for check in context.config.checks):
            return
        for step in tool_uses.steps_of(context.tree, self.tool):
            yield NotRun(f"{step.text:.200}", str(step.place), "it runs only for a bar that asks")

    def operands(self, job: Job) -> list[str]:
        """Return the files and folders of the project's command, from the check's folder."""
        paths = shlex.split(job.check.options.get("paths", ""))
        return [posixpath.relpath(path, job.check.cwd) for path in paths]
