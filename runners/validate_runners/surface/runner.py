"""The `surface` runner: plans the surface's check and hands it to the probe of its type."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from validate_core.api import (
    Check,
    Evidence,
    InputError,
    Job,
    MissingTool,
    PlanContext,
    Runner,
    lazy_imports,
)
from validate_runners.common.serving import SERVING_LOCK

with lazy_imports():
    from validate_runners.common.browser import driver
    from validate_runners.surface import execution, settings


class SurfaceRunner(Runner):
    name = "surface"
    options = ("type", "start", "target", "path", "mode")
    learnings = Path(__file__).with_name("learnings")
    reads_change = False
    detects_config = True

    def detect(self, context: PlanContext) -> Iterable[Check]:
        surface = context.config.surface
        if surface is None or surface.type not in settings.TOOLS:
            return
        check = Check("surface", self.name, reason=f"the surface is a {surface.type}")
        try:
            yield self.complete(check, context)
        except InputError as error:
            path, _, line = (surface.declared_at or "").rpartition(":")
            if not line.isdigit():
                path, line = surface.declared_at or "validate.yaml", "0"
            raise InputError(error.cause, path, int(line) or None) from None

    def complete(self, check: Check, context: PlanContext) -> Check:
        surface = settings.surface_of(check, context.config)
        settings.verify(check, surface)
        is_extra = check.command or check.options.keys() - {"mode"}
        is_whole = not is_extra and settings.mode_of(check) != "screenshot"
        return replace(
            check,
            tool="shell" if check.command else settings.TOOLS[surface.type],
            locks=(SERVING_LOCK,),
            surface_check=surface.type if is_whole else None,
        )

    def run(self, job: Job) -> Evidence:
        return execution.run(job)

    def missing_tools(self, job: Job) -> Iterable[MissingTool]:
        return driver.missing_tools(job) if job.check.tool == "playwright" else ()
