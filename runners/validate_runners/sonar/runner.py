"""The `sonar` runner. It has no cache key: the server's rules and gate may change at any time."""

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
    check_id_for,
    folder_of,
    is_within,
    lazy_imports,
    looks_like_test,
)
from validate_runners.sonar.scanner import INSTALL, PROGRAMS, PROPERTIES, TOOL

with lazy_imports():
    from validate_runners.sonar import analysis, measures


class SonarRunner(Runner):
    name = "sonar"
    options = ("branch", "small_changes")
    learnings = Path(__file__).with_name("learnings")

    def detect(self, context: PlanContext) -> Iterable[Check]:
        """Yield a check for each settings file, but for modules of a project above them."""
        files = {folder_of(p): p for p in context.tree.named(PROPERTIES) if not looks_like_test(p)}
        declared = [check.cwd for check in context.config.checks if check.runner == self.name]
        for folder, path in files.items():
            above = [other for other in files if other != folder]
            if any(is_within(folder, other) for other in (*above, *declared)):
                continue
            touched = any(is_within(changed, folder) for changed in context.change.paths)
            if touched or context.whole or _wanted(context):
                check_id, reason = check_id_for("sonar", folder), f"{path} configures it"
                check = Check(check_id, self.name, "scan", cwd=folder, reason=reason)
                yield self.complete(check, context)

    def complete(self, check: Check, context: PlanContext) -> Check:
        if (choice := check.options.get("small_changes", "compare")) not in ("compare", "waive"):
            raise InputError(f"`small_changes` is `compare` or `waive`, not `{choice}`")
        if check.command and "branch" in check.options:
            raise InputError("with a `command` of your own, pass the branch in that command")
        provides = dict.fromkeys(("sonar_gate", *_wanted(context)))
        return replace(check, tool=TOOL, provides=tuple(provides))

    def run(self, job: Job) -> Evidence:
        return analysis.run(job)

    def missing_tools(self, job: Job) -> Iterable[MissingTool]:
        names = job.check.tool_bins or (() if job.check.command else PROGRAMS)
        if names and not job.which(*names):
            yield MissingTool(names[0], job.check.install or INSTALL)

    def byproducts(self, root: Path) -> Iterable[str]:
        return (".scannerwork/", ".sonarqube/")


def _wanted(context: PlanContext) -> list[str]:
    return [each.name for each in measures.MEASURES if each.name in context.wanted]
