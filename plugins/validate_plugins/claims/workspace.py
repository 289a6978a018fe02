"""A file of claims as a workspace of the pipeline."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from validate_core.api import Change, Finding, InputError, Plan, Run, Tree, Workspace, fingerprint

_Parsed = TypeVar("_Parsed")
#: The runner of the check that stands for a plugin which failed.
BROKEN_PLUGIN = "broken-plugin"


class ClaimsWorkspace(Workspace):
    sets_status = False
    # Its commands often begin by installing the dependencies.
    rewritable = (
        *("package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json"),
        *("*.lock", "bun.lockb", "*.lockfile", "go.sum", "Package.resolved"),
    )


def tree_findings(plan: Plan) -> list[Finding]:
    """Those of the plan's findings that hold whatever is claimed, such as an open conflict."""
    return [finding for finding in plan.findings if finding.id == "tree"]


def overruling_findings(run: Run) -> list[Finding]:
    """With one of these open, no check that passed can be taken at its word."""
    ids = {"guard", "tree", *(c.check_id for c in run.plan.checks if c.runner == BROKEN_PLUGIN)}
    kinds = ("suspect-pattern", "tree-modified", "unchecked")
    return [found for found in run.verdict.findings if found.id in ids or found.kind in kinds]


def read_at_base(change: Change, path: str, read: Callable[[Tree, str], _Parsed]) -> _Parsed | None:
    """None if the base has no such file, or a broken one: a change must be able to fix it."""
    old = change.old_path(path)
    try:
        return read(change.base_tree, old) if old and old in change.base_tree else None
    except InputError:
        # Safe: a base whose file can't be read set no terms that the change could ease.
        return None


def loosening_finding(rule: str, citation: str, location: str, *terms: str) -> Finding:
    """The change asks for less than its base. An acceptance lasts while the `terms` do."""
    return Finding(
        "suspect-pattern",
        "guard",
        citation,
        location,
        fingerprint(rule, location.rpartition(":")[0], citation, *terms),
        rule=rule,
        advice="Put it back, or ask a person to accept the difference.",
        acceptable=True,
    )
