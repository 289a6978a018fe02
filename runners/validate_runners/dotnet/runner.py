"""The `dotnet` runner. A repository with no project file loads none of the lazy modules."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from validate_core.api import Check, Evidence, Job, MissingTool, PlanContext, Runner, lazy_imports
from validate_runners.common import formatting
from validate_runners.common.builds import outputs
from validate_runners.dotnet.filenames import PROJECT_ENDINGS, SUFFIXES

with lazy_imports():
    from validate_runners.common import exit_code
    from validate_runners.dotnet import audit, lint, planning, sdk, testing


class DotnetRunner(Runner):
    name = "dotnet"
    suffixes = SUFFIXES
    options = ("args", "test_args", "linter")
    learnings = Path(__file__).with_name("learnings")

    def detect(self, context: PlanContext) -> Iterable[Check]:
        if not context.tree.named(*(f"*{ending}" for ending in PROJECT_ENDINGS)):
            return ()
        return planning.detect(context)

    def complete(self, check: Check, context: PlanContext) -> Check:
        return planning.complete(check, context)

    def run(self, job: Job) -> Evidence:
        if job.check.command:
            return testing.run_declared(job)
        if gap := formatting.gap(job):
            return gap
        if job.check.check_class == "audit":
            return exit_code.as_its_command_ends(job, audit.run(job))
        if job.check.check_class == "lint":
            return exit_code.as_its_command_ends(job, lint.run(job))
        return testing.run(job)

    def cache_key(self, job: Job) -> str | None:
        return sdk.cache_key(job)

    def missing_tools(self, job: Job) -> Iterable[MissingTool]:
        return sdk.missing_tools(job)

    def byproducts(self, root: Path) -> Iterator[str]:
        for folder, names in outputs.listings(root):
            if any(name.endswith(PROJECT_ENDINGS) for name in names):
                yield from outputs.anchored(folder, ["bin", "obj", "TestResults"])
            if "Directory.Build.props" in names:
                yield from outputs.anchored(folder, ["artifacts/bin", "artifacts/obj"])
