"""What the tools of a Node package share: they come from its own `node_modules`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import Check, Job, MissingTool, PlanContext, lazy_imports
from validate_runners.common.npm import reach
from validate_runners.common.npm.packages import Package, package_at
from validate_runners.common.tool_engine.adapter import ToolAdapter

with lazy_imports():
    from validate_runners.common.npm import installed


class PackageTool(ToolAdapter):
    def package_check(self, context: PlanContext, package: Package, reason: str) -> Check:
        """Return the check of one package, which depends on the packages that it uses."""
        folders = () if package.members else reach.folders(context.change.tree, package)
        return replace(self.check(package.folder, reason), folders=folders)

    def package(self, job: Job) -> Package:
        return package_at(job.settings.tree, job.check.cwd) or Package(job.check.cwd)

    def program_names(self, job: Job) -> Sequence[str]:
        return [self.name]

    def missing_tools(self, job: Job) -> Iterator[MissingTool]:
        package, names = self.package(job), ["node", *self.program_names(job)]
        missing = (tool for name in names for tool in installed.missing(job, package, name))
        yield from dict.fromkeys(missing)

    def cache_key(self, job: Job) -> str | None:
        return installed.fingerprint(job, self.package(job))
