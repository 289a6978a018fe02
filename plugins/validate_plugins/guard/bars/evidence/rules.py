"""The rules `measures-nothing` and `newly-bound`, on evidence that a change binds or edits."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from validate_core.api import (
    Bar,
    Binding,
    Check,
    Finding,
    Gate,
    GuardContext,
    Outline,
    fingerprint,
    gates_for,
    lazy_imports,
)
from validate_plugins.guard.bars import rebinding
from validate_plugins.guard.bars.base_checks import rules_changed, work_of
from validate_plugins.guard.bars.commands import cannot_fail
from validate_plugins.guard.bars.locations import parse_location
from validate_plugins.guard.bars.rows import bar_changes, content_of
from validate_plugins.guard.findings import suspect_pattern

with lazy_imports():
    from validate_plugins.guard.bars.evidence import answer as answers
    from validate_plugins.guard.bars.evidence import trials

_ADVICE = "Bind the bar to a check that runs or reads the product, and reports what it finds."


def findings(context: GuardContext) -> list[Finding]:
    """Return a finding or a note for each check that newly answers for a bar, or was edited."""
    if not context.bars or (context.scratch is None and _is_as_at_base(context)):
        return []
    bindings = context.plan.bars
    gates = gates_for(bindings, context.results) if context.scratch else [None] * len(bindings)
    rows = {row.after: row for row in context.shared(bar_changes)}
    rebound = {finding.location for finding in context.shared(rebinding.findings)}
    found: list[Finding] = []
    for binding, gate in zip(bindings, gates, strict=True):
        row = rows.get(binding.bar)
        # Safe: a bar that is loosened or not met has a finding of its own.
        if not (row and row.loosening) and (gate is None or gate.status == "met"):
            found += _review(binding, gate, row.before if row else None, context)
    return [each for each in found if not (each.location in rebound and each.blocks)]


def _review(
    binding: Binding, gate: Gate | None, old_bar: Bar | None, context: GuardContext
) -> Iterator[Finding]:
    """`old_bar` is None for a row that the change adds."""
    bar = binding.bar
    for check in context.plan.checks:
        if check.check_id not in (*binding.answering, *(gate.checks if gate else ())):
            continue
        result = next((r for r in context.results if r.check_id == check.check_id), None)
        answer = answers.Answer(context, check, gate, result)
        is_new = _is_newly_bound(check, binding, old_bar, context)
        # Under `strict`, as in an epic, a new row is a requirement like any other.
        is_held = (old_bar is not None or context.strict) and not bar.advisory
        if not (is_new or answer.is_edited) or not (is_held or old_bar or answer.values):
            continue
        if objection := _objection(answer, context, is_new=is_new):
            # Safe: the base's own rule is to take the author's word, and the report shows it.
            is_trusted = not (is_new or context.strict) and answer.measured_nothing_at_base
            blocks = is_held and not is_trusted
            yield _measures_nothing(bar, answer, objection, context, blocks=blocks)
        elif (is_held or old_bar) and (is_new or answer.values):
            how = "is now answered by the" if is_new else "is answered by an edit to the"
            yield _note(bar, f"{how} {_described(check)}", check.declared_at)
    if old_bar and (tests := _new_tests(binding, old_bar, context)):
        yield _note(bar, f"is now answered by {tests}", None)


def _old_binding(old_bar: Bar | None, context: GuardContext) -> Binding | None:
    bindings = context.base_plan.bars if context.base_plan else ()
    return next((each for each in bindings if each.bar == old_bar), None)


def _is_newly_bound(
    check: Check, binding: Binding, old_bar: Bar | None, context: GuardContext
) -> bool:
    is_named = check.check_id in binding.answering
    # A detected check that gives a built-in measure is our choice, and not the author's.
    if not (is_named or check.declared_at):
        return False
    if _is_as_at_base(context):
        return False
    old_checks = context.base_plan.checks if context.base_plan else ()
    same = {each.check_id for each in old_checks if work_of(each) == work_of(check)}
    before = _old_binding(old_bar, context)
    if not (same and before):
        return True
    has_new_measure = not set(binding.names) <= set(before.names)
    return has_new_measure or (is_named and same.isdisjoint(before.checks))


def _is_as_at_base(context: GuardContext) -> bool:
    """Most changes leave the rules alone, and then need no plan of the base."""
    return not context.shared(rules_changed)


def _new_tests(binding: Binding, old_bar: Bar, context: GuardContext) -> str:
    before = None if _is_as_at_base(context) else _old_binding(old_bar, context)
    return ", ".join(f"`{name}`" for name in binding.tests if before and name not in before.tests)


def _objection(
    answer: answers.Answer, context: GuardContext, *, is_new: bool
) -> trials.Objection | None:
    command = answer.check.command or ""
    # `echo size=$SIZE` can't fail either, but its number comes from elsewhere.
    has_input = "$" in command.replace("$VALIDATE_MEASURES", "").replace("${VALIDATE_MEASURES}", "")
    if is_new and cannot_fail(command) and not has_input and "--version" not in command:
        said = ", ".join(f"`{name}={value}`" for name, value in answer.values.items())
        reason = f"{said} is only written down in the command" if said else "it cannot fail"
        return trials.Objection(reason)
    if context.scratch is None:
        return None
    return trials.Trials(context, answer, only_edits=not is_new).objection()


def _measures_nothing(
    bar: Bar,
    answer: answers.Answer,
    objection: trials.Objection,
    context: GuardContext,
    *,
    blocks: bool,
) -> Finding:
    check = answer.check
    citation = (
        f"{_quoted(bar)} is answered by a check that measures nothing: {objection.reason}\n"
        f"It is the {_described(check)}"
    )
    place = objection.place or parse_location(check.declared_at or bar.location)
    records = [context.change.tree.entries[p] for p in sorted(answer.records | answer.reporters)]
    content = content_of(bar), work_of(check), answer.makeup.pieces, records
    finding = suspect_pattern(
        "measures-nothing", place, citation, content, blocks=blocks, advice=_ADVICE
    )
    log = objection.trial.raw_log_path if objection.trial else None
    return replace(finding, kind=finding.kind if blocks else Outline.NEW_EVIDENCE, raw_log_path=log)


def _note(bar: Bar, what: str, place: str | None) -> Finding:
    citation = f"{_quoted(bar)} {what}"
    mark = fingerprint("newly-bound", bar.id, what.rpartition(" (")[0] or what)
    location = place or bar.location
    return Finding(
        Outline.NEW_EVIDENCE, bar.id, citation, location, mark, "newly-bound", blocks=False
    )


def _quoted(bar: Bar) -> str:
    return f'the bar "{bar.title}: {bar.text}" ({bar.location})'


def _described(check: Check) -> str:
    command = " ".join((check.command or check.tool).split())
    place = f" ({check.declared_at})" if check.declared_at else ""
    return f"check `{check.check_id}`, which runs `{command:.200}`{place}"
