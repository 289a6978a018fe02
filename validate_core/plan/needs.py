"""The `needs` between checks."""

from __future__ import annotations

import graphlib
from collections.abc import Iterable, Sequence

from validate_core.errors import InputError
from validate_core.inputs.text import did_you_mean
from validate_core.records.check import Check


def verify(checks: Sequence[Check]) -> None:
    """Raise InputError if a check needs one that doesn't exist, or the needs form a cycle."""
    by_id = {check.check_id: check for check in checks}
    for check in checks:
        for name in check.needs:
            if name not in by_id:
                cause = f"`{check.check_id}` needs `{name}`, which is no check"
                raise error_at(check, f"{cause}; {did_you_mean(name, by_id)}")
    try:
        graphlib.TopologicalSorter({check.check_id: check.needs for check in checks}).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        raise error_at(by_id[cycle[0]], "a cycle of `needs`: " + " needs ".join(cycle)) from None


def with_needs(ids: Iterable[str], checks: Sequence[Check]) -> list[Check]:
    """Return the named checks and all that they need, in the plan's order."""
    by_id = {check.check_id: check for check in checks}
    chosen: set[str] = set()
    waiting = list(ids)
    while waiting:
        if (name := waiting.pop()) in by_id and name not in chosen:
            chosen.add(name)
            waiting += by_id[name].needs
    return [check for check in checks if check.check_id in chosen]


def in_running_order(checks: Sequence[Check]) -> list[Check]:
    """Return the checks, each after those that it needs."""
    by_id = {check.check_id: check for check in checks}
    order = graphlib.TopologicalSorter({c.check_id: c.needs for c in checks}).static_order()
    return [by_id[name] for name in order if name in by_id]


def error_at(check: Check, cause: str) -> InputError:
    """Return an error that cites where the check is declared."""
    path, _, line = (check.declared_at or "").rpartition(":")
    return InputError(cause, path, int(line)) if line.isdigit() else InputError(cause)
