"""pip-audit, on the dependencies that a project declares or locks."""

from __future__ import annotations

import re
from collections.abc import Iterator

from validate_core.api import Check, Evidence, Job, PlanContext, Tree, lazy_imports
from validate_runners.common.tool_engine.adapter import ToolAdapter
from validate_runners.common.tool_engine.scope import asked_for
from validate_runners.python.projects import python_projects

with lazy_imports():
    from validate_runners.python.tools import advisories, dependencies, imports

_NO_DEPENDENCIES = "no dependency is declared or imported"
# An included requirements file may have any name.
_MAY_DECLARE = re.compile(r"(\.(toml|lock|txt|in|pip)|(^|/)(setup\.(cfg|py)|Pipfile))$")


class PipAudit(ToolAdapter):
    def detect(self, context: PlanContext) -> Iterator[Check]:
        reason = asked = asked_for(context, self.tool.planned_for)
        if context.always_audit and not asked:
            reason = "every round audits the dependencies"
        if not (reason or any(map(_MAY_DECLARE.search, context.change.paths))):
            return
        projects = python_projects(context.tree)
        declared = {folder: _declared(context.tree, folder) for folder in projects}
        for folder, now in declared.items():
            # One that is only removed brings no risk.
            if now and (reason or now - _declared(context.change.base_tree, folder)):
                yield self.check(folder, reason or "the dependencies changed")
        # Otherwise a product with no dependencies could never meet the bar.
        declares_none = projects and not any(declared.values())
        if asked and declares_none and imports.needs_no_package(context.tree):
            yield self.check(".", f"{asked}, and {_NO_DEPENDENCIES}")

    def run(self, job: Job) -> Evidence:
        tree, check = job.settings.change.tree, job.check
        declares_none = not (check.declared_at or _declared(tree, check.cwd))
        if declares_none and imports.needs_no_package(tree):
            job.log(_NO_DEPENDENCIES)
            return Evidence(diagnostics=(), examined=_NO_DEPENDENCIES)
        return advisories.audit(job, self.tool, self.find_program(job))


def _declared(tree: Tree, folder: str) -> set[tuple[str, str]]:
    return {each.identity for each in dependencies.dependencies(tree, folder)}
