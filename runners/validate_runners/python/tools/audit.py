"""pip-audit on the dependencies that a project declares or locks."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from validate_core.api import (
    Check,
    CheckError,
    Evidence,
    Job,
    MissingTool,
    PlanContext,
    check_id_for,
)
from validate_runners.common.scope import asked_for
from validate_runners.python import environment

NAME = "pip-audit"
PROVIDES = ("findings_total", "vulnerabilities")
OPTIONS = ("service", "osv_url")
NO_DEPENDENCIES = "no dependency is declared or imported"
# An included requirements file may have any name.
_MAY_DECLARE = re.compile(r"(\.(toml|lock|txt|in|pip)|(^|/)(setup\.(cfg|py)|Pipfile))$")


def detect(context: PlanContext, folders: Sequence[str]) -> Iterator[Check]:
    standing = asked = asked_for(context, ["vulnerabilities"])
    if context.always_audit and not standing:
        standing = "every round audits the dependencies"
    if not (standing or any(map(_MAY_DECLARE.search, context.change.paths))):
        return
    from validate_runners.python.tools.dependencies import dependencies

    declared = {f: {each.identity for each in dependencies(context.tree, f)} for f in folders}
    for folder, now in declared.items():
        # One that is only removed brings no risk.
        if now and (
            standing
            or now - {each.identity for each in dependencies(context.change.base_tree, folder)}
        ):
            yield _check(folder, standing or "the dependencies changed")
    if asked and folders and not any(declared.values()):
        from validate_runners.python.tools.imports import needs_no_package

        # Otherwise a product with no dependencies could never meet the bar.
        if needs_no_package(context.tree):
            yield _check(".", f"{asked}, and {NO_DEPENDENCIES}")


def _check(folder: str, reason: str) -> Check:
    return Check(
        check_id_for(NAME, folder),
        runner="python",
        check_class="audit",
        cwd=folder,
        tool=NAME,
        reason=reason,
        provides=PROVIDES,
    )


def run(job: Job) -> Evidence:
    if not job.check.declared_at and job.check.reason.endswith(NO_DEPENDENCIES):
        job.log(NO_DEPENDENCIES)
        return Evidence(diagnostics=(), examined=NO_DEPENDENCIES)
    from validate_runners.python.tools import pip_audit

    hint = "get it with `pip install pip-audit`"
    return pip_audit.run(job, job.find_tool(NAME, folders=_folders(job), bundled=True, hint=hint))


def cache_key(job: Job) -> str | None:
    """Never remembered: an advisory may appear at any time."""
    return None


def missing_tools(job: Job) -> Iterator[MissingTool]:
    if not job.which(*job.check.tool_bins or [NAME], folders=_folders(job), bundled=True):
        yield MissingTool(NAME, "pip install pip-audit")


def _folders(job: Job) -> list[Path]:
    try:
        return environment.tool_folders(job)
    except CheckError:
        return []  # Safe: pinned versions need no Python of the project's.
