"""The rule `bar-rebound`: a bar that is unchanged, but that other evidence now answers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import (
    Binding,
    BindingRule,
    Check,
    Finding,
    Gate,
    GuardContext,
    Result,
    gates_for,
)
from validate_plugins.guard.bars.base_checks import BaseCheck, base_checks, rules_changed, work_of
from validate_plugins.guard.bars.commands import cannot_fail, ignores_failure
from validate_plugins.guard.bars.locations import ASK_A_PERSON, parse_location
from validate_plugins.guard.bars.rows import bar_changes, content_of
from validate_plugins.guard.findings import suspect_pattern


def findings(context: GuardContext) -> list[Finding]:
    """Return a finding for each bar that weaker evidence answers than at the base."""
    old_checks = context.shared(base_checks)
    if (
        not (old_checks or rules_changed(context))
        or not context.base_bars
        or context.base_plan is None
    ):
        return []
    old = {binding.bar: binding for binding in context.base_plan.bars}
    new = {binding.bar: binding for binding in context.plan.bars}
    found: list[Finding] = []
    for row in context.shared(bar_changes):
        if not row.loosening and row.before in old and row.after in new:
            found += _compare(old[row.before], new[row.after], context)
    return found


def _compare(before: Binding, after: Binding, context: GuardContext) -> Iterator[Finding]:
    old_checks = context.shared(base_checks)
    # With no check named, any command may be the one that reports its measure.
    was = [
        each
        for each in old_checks
        if each.before.check_id in before.checks or _names_no_check(before)
    ]
    kept = {each.after.check_id for each in was if each.after and each.is_same_work}
    lost = [each for each in was if not (each.is_same_work and _serves(each, after))]
    gained = [c for c in context.plan.checks if c.check_id in set(after.checks) - kept]
    if not (lost or gained):
        return
    unfailing = next((check for check in gained if _cannot_fail(check)), None)
    was_real = before.rule == BindingRule.MANUAL or any(
        each.before.check_id in before.checks and not _cannot_fail(each.before) for each in was
    )
    bar = f'the bar "{before.bar.title}: {before.bar.text}"'
    if unfailing and was_real:
        citation = f"{bar} is now answered by `{unfailing.command:.160}`, which cannot fail"
    elif after.rule == BindingRule.MANUAL and before.checks:
        citation = f"{bar} went from a machine's check to a manual one"
    elif lost and (gate := _unmet_as_at_base(before, after, was, context)):
        citation = (
            f"{bar} is not met by the checks that answered for it at the base: {gate.measured}"
        )
    else:
        return
    named = unfailing or next(iter(gained), None)
    place = parse_location((named and named.declared_at) or after.bar.location)
    content = content_of(after.bar), [work_of(check) for check in gained], after.rule
    yield suspect_pattern("bar-rebound", place, citation, content, blocks=True, advice=ASK_A_PERSON)


def _names_no_check(binding: Binding) -> bool:
    return not binding.checks and binding.rule != BindingRule.MANUAL


def _serves(each: BaseCheck, binding: Binding) -> bool:
    return each.after is not None and (each.after.check_id in binding.checks or not binding.checks)


def _cannot_fail(check: Check) -> bool:
    # A count may well end in `|| true`. The rule `measures-nothing` tries it.
    reports = check.reports or check.printed or "VALIDATE_MEASURES" in (check.command or "")
    return cannot_fail(check.command) or (ignores_failure(check.command) and not reports)


def _unmet_as_at_base(
    before: Binding, after: Binding, was: Sequence[BaseCheck], context: GuardContext
) -> Gate | None:
    """Return the gate if the base's checks fall short of it. Their failures are reported apart."""
    if context.scratch is None or gates_for([after], context.results)[0].status != "met":
        return None
    results: list[Result] = []
    for each in was:
        if result := (each.result if each.is_same_work else each.rerun):
            # Safe: the rule `check-removed` reports that.
            if result.status != "pass" and not (each.is_same_work or each.before.advisory):
                return None
            results.append(replace(result, check_id=each.before.check_id))
    gate = gates_for([before], results)[0]
    return gate if gate.status == "failed" else None
