"""The guard's part in a run. It needn't read a change again that it found nothing wrong with."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from validate_core.execute.cache_keys import code_version
from validate_core.execute.context import RunContext
from validate_core.execute.scratch import ScratchRunner
from validate_core.judge.guard_context import GuardContext, apply_rules
from validate_core.records.finding import Finding
from validate_core.records.result import Result


@dataclass(frozen=True)
class _Cleared:
    notes: tuple[Finding, ...]


def guard(
    context: RunContext,
    results: Sequence[Result],
    scratch: ScratchRunner,
    previous: Sequence[Finding],
) -> Sequence[Finding]:
    session, rules = context.session, context.session.host.guard_rules
    if not session.change.files:
        return ()
    question = repr(
        (
            [(rule.name, code_version(type(rule).__module__.partition(".")[0])) for rule in rules],
            (session.change.base, session.config, context.plan.bars, session.request.manifest),
            [result.check_id for result in results],
            [finding.fingerprint for finding in previous],
        )
    )
    # Of a command with no report the rules know only that it passed, unless they run it again.
    always_run = {r.check_id: r for r in results if not context.is_cacheable(r.check_id)}
    reported = (part for r in always_run.values() for part in (r.tests, r.diagnostics, r.coverage))
    is_bare = all(part is None for part in reported)
    has_passed = all(result.status == "pass" for result in results)
    is_as_before = is_bare and all(r.cached or r.check_id in always_run for r in results)
    if has_passed and is_as_before and (cleared := context.recall_conclusion(question, _Cleared)):
        return cleared.notes
    found = apply_rules(rules, GuardContext(session, context.plan, results, scratch, previous))
    is_repeatable = is_bare and scratch.is_repeatable and not (always_run and scratch.was_used)
    if has_passed and is_repeatable and not any(finding.blocks for finding in found):
        context.conclude(question, _Cleared(tuple(found)))
    return found
