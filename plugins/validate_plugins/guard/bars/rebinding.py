"""A bar whose words stand, but which other evidence now answers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import Binding, Check, Finding, Gate, GuardContext, Result, gates_for
from validate_plugins.guard.bars.commands import cannot_fail, ignores_failure
from validate_plugins.guard.bars.places import ASK_A_PERSON, place_at
from validate_plugins.guard.bars.rows import content_of, rows
from validate_plugins.guard.bars.succession import Succession, rules_changed, successions, work_of
from validate_plugins.guard.findings import suspect_pattern


def findings(context: GuardContext) -> list[Finding]:
    past = context.shared(successions)
    if not (past or rules_changed(context)) or not context.base_bars or context.base_plan is None:
        return []
    old = {binding.bar: binding for binding in context.base_plan.bars}
    new = {binding.bar: binding for binding in context.plan.bars}
    return [
        finding
        for row in context.shared(rows)
        if not row.loosening and row.before in old and row.after in new
        for finding in _compared(old[row.before], new[row.after], context)
    ]


def _compared(before: Binding, after: Binding, context: GuardContext) -> Iterator[Finding]:
    past = context.shared(successions)
    # With no check named, any command may be the one that reports its measure.
    was = [each for each in past if each.before.check_id in before.checks or _is_open(before)]
    kept = {each.after.check_id for each in was if each.after and each.is_same_work}
    lost = [each for each in was if not (each.is_same_work and _serves(each, after))]
    gained = [c for c in context.plan.checks if c.check_id in set(after.checks) - kept]
    if not (lost or gained):
        return
    hollow = next((check for check in gained if _is_hollow(check)), None)
    was_real = before.rule == 5 or any(
        each.before.check_id in before.checks and not _is_hollow(each.before) for each in was
    )
    bar = f'the bar "{before.bar.title}: {before.bar.text}"'
    if hollow and was_real:
        said = f"{bar} is now answered by `{hollow.command:.160}`, which cannot fail"
    elif after.rule == 5 and before.checks:
        said = f"{bar} went from a machine's check to a manual one"
    elif lost and (gate := _unmet_as_at_base(before, after, was, context)):
        said = f"{bar} is not met by the checks that answered for it at the base: {gate.measured}"
    else:
        return
    named = hollow or next(iter(gained), None)
    place = place_at((named and named.declared_at) or after.bar.location)
    content = content_of(after.bar), [work_of(check) for check in gained], after.rule
    yield suspect_pattern("bar-rebound", place, said, content, blocks=True, advice=ASK_A_PERSON)


def _is_open(binding: Binding) -> bool:
    return not binding.checks and binding.rule != 5


def _serves(each: Succession, binding: Binding) -> bool:
    return each.after is not None and (each.after.check_id in binding.checks or not binding.checks)


def _is_hollow(check: Check) -> bool:
    return cannot_fail(check.command) or (ignores_failure(check.command) and not check.reports)


def _unmet_as_at_base(
    before: Binding, after: Binding, was: Sequence[Succession], context: GuardContext
) -> Gate | None:
    """A check that fails outright is reported as such, so this looks for a number that is short."""
    if context.scratch is None or gates_for([after], context.results)[0].status != "met":
        return None
    results: list[Result] = []
    for each in was:
        if result := (each.result if each.is_same_work else each.trial):
            # Safe: `check-removed` rules on that.
            if result.status != "pass" and not each.is_same_work:
                return None
            results.append(replace(result, check_id=each.before.check_id))
    gate = gates_for([before], results)[0]
    return gate if gate.status == "failed" else None
