"""The `lint` runner, which runs any tool that has a definition, or a check's own command."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from validate_core.api import (
    Check,
    Evidence,
    InputError,
    Job,
    MissingTool,
    NotRun,
    PlanContext,
    Runner,
    did_you_mean,
    installed_tools,
    lazy_imports,
)
from validate_runners.common import formatting

with lazy_imports():
    from validate_runners.common.tool_engine import adapter, declared_command
    from validate_runners.tools import bar_formatters
    from validate_runners.tools.adapters import on_request

#: The tool of a declared check that names none.
_DEFAULT_TOOLS = {"lint": "ruff", "scan": "semgrep", "audit": "osv-scanner"}


class LintRunner(Runner):
    name = "lint"
    options = ("tool", "args", "paths", "hook", "env", "packages", "isolated")
    learnings = Path(__file__).with_name("learnings")

    def detect(self, context: PlanContext) -> Iterator[Check]:
        adapters = map(adapter.adapter_for, self._runnable_tools())
        checks = [check for each in adapters for check in each.detect(context)]
        yield from checks
        if formatting.is_wanted(context):
            yield from bar_formatters.checks(context, checks)

    def not_run(self, context: PlanContext) -> Iterator[NotRun]:
        for each in map(adapter.adapter_for, self._runnable_tools()):
            if isinstance(each, on_request.OnRequest):
                yield from each.not_run(context)

    def complete(self, check: Check, context: PlanContext) -> Check:
        if name := check.options.get("tool"):
            if name not in self._runnable_tools():
                hint = did_you_mean(name, self._runnable_tools())
                raise InputError(f"the `lint` runner has no tool `{name}`; {hint}")
            if check.check_class == "gate":
                check = replace(check, check_class=installed_tools()[name].check_class)
            return adapter.adapter_for(name).complete(check)
        if check.check_class == "gate":
            check = replace(check, check_class="lint")
        if check.check_class not in _DEFAULT_TOOLS:
            raise InputError(
                f"the `lint` runner has no class `{check.check_class}`: use lint, scan or audit"
            )
        default = installed_tools()[_DEFAULT_TOOLS[check.check_class]]
        name = declared_command.program(check) if check.command else default.name
        return replace(check, tool=name, provides=default.provides)

    def run(self, job: Job) -> Evidence:
        if job.check.command:
            return declared_command.run(job)
        return formatting.gap(job) or adapter.adapter_for(job.check.tool).run(job)

    def cache_key(self, job: Job) -> str | None:
        if job.check.command:
            return declared_command.cache_key(job)
        return adapter.adapter_for(job.check.tool).cache_key(job)

    def missing_tools(self, job: Job) -> Iterable[MissingTool]:
        if job.check.command:
            return declared_command.missing_tools(job)
        return list(adapter.adapter_for(job.check.tool).missing_tools(job))

    def byproducts(self, root: Path) -> Iterable[str]:
        return (".ruff_cache/",)

    def _runnable_tools(self) -> list[str]:
        tools = sorted(installed_tools().values(), key=lambda tool: (tool.order, tool.name))
        return [tool.name for tool in tools if tool.runner == self.name and tool.command]
