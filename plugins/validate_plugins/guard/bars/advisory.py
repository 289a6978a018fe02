"""The rule `check-made-advisory`: a check that blocked at the base, and now is only shown."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from validate_core.api import Check, Finding, GuardContext
from validate_plugins.guard.bars.base_checks import work_of
from validate_plugins.guard.bars.locations import ASK_A_PERSON, parse_location
from validate_plugins.guard.findings import suspect_pattern


def findings(context: GuardContext) -> list[Finding]:
    """Return a finding for each check of the base that an advisory one stands in for."""
    return [_finding(before, after) for before, after in context.shared(made_advisory)]


def made_advisory(context: GuardContext) -> Sequence[tuple[Check, Check]]:
    """Return each such check with its successor. Those that a row brings are the row's affair."""
    declared = [check for check in context.config.checks if check.advisory]
    if not declared or context.config == context.base_config or context.base_plan is None:
        return ()
    planned = {check.check_id: check for check in context.plan.checks}
    was_advisory = [(c.check_id, work_of(c)) for c in context.base_plan.checks if c.advisory]
    advisory = [planned.get(check.check_id, check) for check in declared]
    advisory = [check for check in advisory if (check.check_id, work_of(check)) not in was_advisory]
    return [
        (before, after)
        for before in _no_longer_blocking(context.base_plan.checks, context)
        if (after := next((each for each in advisory if _stands_for(each, before)), None))
    ]


def _no_longer_blocking(checks: Sequence[Check], context: GuardContext) -> Iterator[Check]:
    blocking = [check for check in context.plan.checks if not check.advisory]
    left_out = {each.check_id for each in context.plan.left_out}
    ids = {check.check_id for check in blocking} | left_out
    ids -= {check.check_id for check in context.config.checks if check.advisory}
    work = [work_of(check) for check in blocking]
    return (c for c in checks if not (c.advisory or c.check_id in ids or work_of(c) in work))


def _stands_for(after: Check, before: Check) -> bool:
    if after.check_id == before.check_id or work_of(after) == work_of(before):
        return True
    if before.declared_at or (after.check_class, after.cwd) != (before.check_class, before.cwd):
        return False
    # "gate" is the class of every command that states none.
    return after.runner == before.runner or after.check_class != "gate"


def _finding(before: Check, after: Check) -> Finding:
    citation = f"the check `{before.check_id}` is now advisory, so it no longer blocks"
    if after.check_id != before.check_id or not before.declared_at:
        citation = (
            f"the check `{before.check_id}` was replaced by the advisory `{after.check_id}`, "
            "which doesn't block"
        )
    place = parse_location(after.declared_at or "validate.yaml")
    content = work_of(before), work_of(after)
    return suspect_pattern(
        "check-made-advisory", place, citation, content, blocks=True, advice=ASK_A_PERSON
    )
