"""The rule `check-removed`: a check that was removed, replaced or eased still has to pass."""

from __future__ import annotations

import re
from dataclasses import replace

from validate_core.api import Check, Finding, GuardContext, Location, Result, lazy_imports
from validate_plugins.guard.bars.advisory import made_advisory
from validate_plugins.guard.bars.base_checks import BaseCheck, base_checks, work_of
from validate_plugins.guard.bars.commands import cannot_fail, ignores_failure
from validate_plugins.guard.bars.locations import ASK_A_PERSON, config_location, parse_location
from validate_plugins.guard.configs import config_edits
from validate_plugins.guard.findings import suspect_pattern

with lazy_imports():
    from validate_core.api import syntax
    from validate_plugins.guard.suite import definitions


def findings(context: GuardContext) -> list[Finding]:
    """Return a finding or a note for each check of the base that the change altered."""
    # Safe: the rule `check-made-advisory` blocks those.
    reported = [before for before, _ in context.shared(made_advisory)]
    held = (each for each in context.shared(base_checks) if each.before not in reported)
    found = (_finding_for(each, context) for each in held if not _is_excused(each, context))
    return [finding for finding in found if finding]


def _is_excused(each: BaseCheck, context: GuardContext) -> bool:
    """Return whether the check never blocked, or a row's number now decides in its place."""
    before, rows = each.before, {bar.location for bar in context.bars}
    if before.advisory:
        return True
    if before.declared_at and before.declared_at not in {b.location for b in context.base_bars}:
        return False
    brought = [c for c in context.plan.checks if c.advisory and c.declared_at in rows]
    if before.declared_at:
        return each.is_same_work and each.after in brought
    return not each.after and any((c.tool, c.cwd) == (before.tool, before.cwd) for c in brought)


def _can_no_longer_fail(before: Check, after: Check | None) -> bool:
    """Return whether a check that could fail has become one that can't."""
    if after is None or cannot_fail(before.command):
        return False
    is_excused = ignores_failure(after.command) and not ignores_failure(before.command)
    return cannot_fail(after.command) or (is_excused and not after.reports)


def _finding_for(each: BaseCheck, context: GuardContext) -> Finding | None:
    before, after, result = each.before, each.after, each.result
    # An advisory successor blocks nothing, so the base's check has to speak for itself.
    is_kept = each.is_same_work and not (after and after.advisory)
    what = _eased(before, after) if after and is_kept else _replaced(each)
    if what is None:
        return None
    citation, blocks, rerun = f"the check `{before.check_id}` {what}", False, None
    if context.scratch is None:
        blocks = _can_no_longer_fail(before, after)
        citation += ", which cannot fail" if blocks else ""
    elif after and not after.advisory and (result is None or result.status != "pass"):
        pass  # Safe: its successor blocks.
    elif result and is_kept and (overrun := _overrun(before, result)):
        citation, blocks = f"{citation}, and {overrun}", True
    elif not (result and is_kept and _needed_no_easing(each, result)):
        rerun = each.rerun
    if rerun:
        blocks = _counts_against(rerun, each, context)
        outcome = "passes" if rerun.status == "pass" else f"does not pass:\n{_failure(rerun)}"
        citation += f"; as the base has it, it {outcome}"
    content = _conditions(before), after and _conditions(after), _script_ids(each, context)
    finding = suspect_pattern(
        "check-removed",
        _place(each, context),
        citation,
        content,
        blocks=blocks,
        advice=ASK_A_PERSON,
    )
    if rerun is None:
        return finding
    return replace(finding, raw_log_path=rerun.raw_log_path, reproduce=rerun.reproduce)


def _replaced(each: BaseCheck) -> str:
    if each.after is None:
        return "is no longer run"
    if each.is_same_work:
        return "now blocks only through a bar"
    if each.scripts and work_of(each.after) == work_of(each.before):
        return f"runs an edited {each.scripts[0]}"
    return f"was replaced by `{each.after.command or each.after.tool:.160}`"


def _eased(before: Check, after: Check) -> str | None:
    if after.retries > before.retries:
        return f"now has `retries: {after.retries}`"
    if after.inputs and (not before.inputs or set(before.inputs) - set(after.inputs)):
        return f"now depends only on {', '.join(after.inputs)}"
    if after.timeout > before.timeout:
        return f"now has `timeout: {after.timeout:g}`"
    return None


def _overrun(before: Check, result: Result) -> str | None:
    flaky = [test.id for test in result.tests or () if test.flaky]
    if flaky and not before.retries:
        return f"{flaky[0]} passed only when it was run again"
    if result.duration_s > before.timeout:
        return f"it took longer than the base's {before.timeout:g} s"
    return None


def _needed_no_easing(each: BaseCheck, result: Result) -> bool:
    """Return whether the result owes nothing to the easing, so that no second run is needed."""
    assert each.after
    may_have_retried = each.after.retries > each.before.retries and result.tests is None
    return not (may_have_retried or (result.cached and each.after.inputs != each.before.inputs))


def _counts_against(rerun: Result, each: BaseCheck, context: GuardContext) -> bool:
    """Return whether the rerun blocks. A check that was already broken may be replaced."""
    if rerun.status == "pass":
        return False
    if not _is_replaced(each, context) or any(f.rule == "no-scratch-copy" for f in rerun.errors):
        return True
    # Safe: the base's check can't start on this machine, so it held the base to nothing either.
    if rerun.exit == 127 or (rerun.status == "error" and rerun.cause == "environment"):
        return False
    # Detection may have guessed wrong, and a declared check is the remedy.
    if each.before.declared_at:
        return True
    if rerun.status == "error" and not rerun.tests:
        return each.at_base.status != "error"
    return not _successor_passes_the_same(rerun, each, context)


def _successor_passes_the_same(rerun: Result, each: BaseCheck, context: GuardContext) -> bool:
    """Return whether each test that the guess fails also failed at the base, and now passes."""
    failed = [test for test in rerun.tests or () if test.failed]
    if not (failed and each.result) or rerun.faults or rerun.errors:
        return False
    if not {test.id for test in failed} <= {t.id for t in each.at_base.tests or () if t.failed}:
        return False
    passed = {test.id for test in each.result.tests or () if test.outcome == "passed"}
    passed_names = {word for test_id in passed for word in re.findall(r"\w+", test_id)}
    for test in (test for test in failed if test.id not in passed):
        # A file that could not be loaded is reported as one test, and stands for all that it has.
        if test.id not in context.change.tree or not syntax.can_parse(test.id):
            return False
        source = syntax.parse(test.id, context.change.tree.read_bytes(test.id))
        defined = definitions.tests_in(source)
        if not (defined and all(one.name in passed_names for one in defined)):
            return False
    return True


def _is_replaced(each: BaseCheck, context: GuardContext) -> bool:
    if each.after:
        return not _can_no_longer_fail(each.before, each.after)
    known = [work_of(check) for check in context.base_config.checks] if context.base_config else []
    declared = (check for check in context.config.checks if work_of(check) not in known)
    return not each.before.declared_at and any(not cannot_fail(c.command) for c in declared)


def _failure(result: Result) -> str:
    lines = [
        *(f"{test.id}: {test.message}" for test in result.tests or () if test.failed),
        *(f"{d.place}: {d.rule} {d.message}" for d in result.diagnostics or () if d.new),
        *(fault.message for fault in (*result.faults, *result.errors)),
    ]
    return "\n".join(line[:400] for line in lines[:3]) or result.summary


def _conditions(check: Check) -> tuple[object, ...]:
    return work_of(check), check.retries, check.inputs, check.timeout


def _script_ids(each: BaseCheck, context: GuardContext) -> list[str | None]:
    return [context.change.tree.entries.get(path) for path in each.scripts]


def _place(each: BaseCheck, context: GuardContext) -> Location:
    if each.scripts:
        return Location(
            each.scripts[0], min(context.change.changed_lines(each.scripts[0]), default=1)
        )
    if declared := (each.after and each.after.declared_at) or each.before.declared_at:
        return parse_location(declared)
    lost = (setting for edit in context.shared(config_edits) for setting in edit.removed)
    own = next((setting.place for setting in lost if setting.family == each.before.tool), None)
    origin = (each.after and each.after.origin) or each.before.origin
    if not own and origin and parse_location(origin).path in context.change.paths:
        return parse_location(origin)
    return own or config_location(context, "detect")
