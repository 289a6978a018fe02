"""A file of claims as a workspace of the pipeline."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from validate_core.api import Change, Finding, InputError, Tree, Workspace, fingerprint

_Read = TypeVar("_Read")


class ClaimsWorkspace(Workspace):
    sets_status = False
    # Its commands often begin by installing the dependencies.
    rewritable = (
        *("package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json"),
        *("*.lock", "bun.lockb", "*.lockfile", "go.sum", "Package.resolved"),
    )


def at_base(change: Change, path: str, read: Callable[[Tree, str], _Read]) -> _Read | None:
    """None if the base has no such file, or a broken one: a change must be able to mend it."""
    old = change.old_path(path)
    try:
        return read(change.base_tree, old) if old and old in change.base_tree else None
    except InputError:
        # Safe: a base whose file can't be read set no terms that the change could ease.
        return None


def eased(rule: str, citation: str, location: str, *terms: str) -> Finding:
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
