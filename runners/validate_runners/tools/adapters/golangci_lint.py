"""golangci-lint reads one module at a time, and its versions 1 and 2 have different options."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from validate_core.api import (
    Check,
    CheckError,
    Evidence,
    Fault,
    installed_languages,
    is_within,
    programs,
)
from validate_runners.common.tool_engine.adapter import Batch, Groups, Invocation, PlainAdapter

if TYPE_CHECKING:
    from validate_core.api import Job, PlanContext

_NEWER_GO = re.compile(r"export data|unsupported version|requires newer Go version")


class GolangciLint(PlainAdapter):
    def detect(self, context: PlanContext) -> Iterator[Check]:
        """Yield a check for each module under the settings, or for the one around them."""
        for check in super().detect(context):
            modules = installed_languages()["go"].projects(context.tree)
            inside = [folder for folder in modules if is_within(folder, check.cwd)]
            if check.cwd not in inside and any(is_within(check.cwd, each) for each in modules):
                yield check
            for folder in inside:
                if context.whole or self._is_touched(folder, context):
                    yield check if folder == check.cwd else self.check(folder, check.reason)

    def _is_touched(self, module: str, context: PlanContext) -> bool:
        paths = context.change.paths
        return any(self.is_setting(path) or is_within(path, module) for path in paths)

    def cache_inputs(self, job: Job) -> Sequence[str]:
        return [programs.file_signature(job.which("go"))]

    def variables(self, job: Job) -> dict[str, str | None]:
        # Its cache goes by content, and gives findings the paths of the folder that filled it.
        own_cache = {"GOLANGCI_LINT_CACHE": str(job.out / "cache")} if job.settings.is_copy else {}
        return {**super().variables(job), **own_cache}

    def command_line(self, job: Job, invocation: Invocation, names: Sequence[str]) -> list[str]:
        usage = job.ask([invocation.program, "run", "--help"]).text
        known = set(re.findall(r"--[\w.-]+", usage))
        unknown = {word.partition("=")[0] for word in self.tool.command if word[:2] == "--"} - known
        words = super().command_line(job, invocation, names)
        return [word for word in words if word.partition("=")[0] not in unknown]

    def run_batch(self, job: Job, invocation: Invocation, names: Sequence[str]) -> Batch:
        """No linter reads code that doesn't type-check, so that is never just an old finding."""
        batch = super().run_batch(job, invocation, names)
        found = batch.evidence.diagnostics or ()
        broken = [each for each in found if each.rule == "typecheck"]
        if not broken:
            return batch
        if too_new := next((each for each in broken if _NEWER_GO.search(each.message)), None):
            said = too_new.message.strip().partition("\n")[0]
            raise CheckError(f"{self.name} was built with an older Go than it has to read: {said}")
        faults = tuple(Fault(each.message.strip(), each.place, each.rule) for each in broken)
        rest = tuple(each for each in found if each.rule != "typecheck")
        return Batch(replace(batch.evidence, diagnostics=rest, faults=faults), batch.read)

    def short_command(self, job: Job, groups: Groups, found: Evidence) -> str:
        # The options that follow the project's own only shape the report.
        return re.split(r" '?--output\.checkstyle", super().short_command(job, groups, found))[0]
