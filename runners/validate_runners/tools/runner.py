"""The `lint` runner: hands each check to its tool."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from validate_core.api import Check, Evidence, InputError, Job, MissingTool, PlanContext, Runner
from validate_runners.common import lint_command
from validate_runners.python.projects import python_projects
from validate_runners.tools.definitions import osv, ruff, semgrep

_BY_CLASS = {"lint": ruff, "scan": semgrep, "audit": osv}


class LintRunner(Runner):
    name = "lint"
    learnings = Path(__file__).with_name("learnings")

    def detect(self, context: PlanContext) -> Iterable[Check]:
        yield from ruff.detect(context, python_projects(context.tree))
        yield from semgrep.detect(context)
        yield from osv.detect(context)

    def complete(self, check: Check, context: PlanContext) -> Check:
        if check.check_class == "gate":
            check = replace(check, check_class="lint")
        tool = _BY_CLASS.get(check.check_class)
        if tool is None:
            raise InputError(
                f"the `lint` runner has no class `{check.check_class}`: use lint, scan or audit"
            )
        name = lint_command.program(check) if check.command else tool.NAME
        return replace(check, tool=name, provides=tool.PROVIDES)

    def run(self, job: Job) -> Evidence:
        if job.check.command:
            return lint_command.run(job)
        evidence: Evidence = _BY_CLASS[job.check.check_class].run(job)
        return evidence

    def cache_key(self, job: Job) -> str | None:
        if job.check.command:
            return lint_command.cache_key(job)
        key: str | None = _BY_CLASS[job.check.check_class].cache_key(job)
        return key

    def missing_tools(self, job: Job) -> Iterable[MissingTool]:
        if job.check.command:
            return lint_command.missing_tools(job)
        return list(_BY_CLASS[job.check.check_class].missing_tools(job))

    def byproducts(self, root: Path) -> Iterable[str]:
        return (".ruff_cache/",)
