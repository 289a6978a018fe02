"""Leaves out the projects that a change can't affect."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from validate_core.change.tree import is_within
from validate_core.plan.needs import with_needs
from validate_core.records.check import Check
from validate_core.records.run import LeftOut, Plan


def foreign_folders(check: Check, projects: Sequence[str]) -> tuple[str, ...]:
    """Return the projects that `check` can't depend on, each with a closing slash."""
    if not check.folders:
        return ()
    return tuple(
        f"{project}/"
        for project in projects
        if not any(is_within(project, own) or is_within(own, project) for own in check.folders)
    )


def narrow(plan: Plan, touched: frozenset[str], keep: Sequence[str]) -> Plan:
    """Return the plan without the checks that neither `touched`, `keep` nor a bar needs.

    A file that belongs to no project affects every check.
    """
    asked = {*keep, *(name for binding in plan.bars for name in binding.checks)}
    # Which check runs a named test is only known once they have run.
    needs_all_tests = any(binding.tests for binding in plan.bars)

    def matters(check: Check) -> bool:
        if check.declared_at or check.surface_check or plan.wanted.intersection(check.provides):
            return True
        if needs_all_tests and check.check_class == "tests":
            return True
        foreign = foreign_folders(check, plan.projects)
        return not all(path.startswith(foreign) for path in touched)

    kept = with_needs(asked | {c.check_id for c in plan.checks if matters(c)}, plan.checks)
    if not kept:
        return plan
    kept_ids = {check.check_id for check in kept}
    left_out = tuple(
        LeftOut(check.check_id, f"the change touches nothing in {', '.join(check.folders)}")
        for check in plan.checks
        if check.check_id not in kept_ids
    )
    return replace(plan, checks=tuple(kept), left_out=left_out)
