"""The judge stage: all that the results and the diff give cause for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from validate_core.execute.context import RunContext
from validate_core.execute.scratch import ScratchRunner
from validate_core.judge.accounting import unaccounted
from validate_core.judge.failures import findings_of
from validate_core.judge.guard_step import run_guard
from validate_core.judge.regressions import classify_failures
from validate_core.judge.stale_builds import acceptable
from validate_core.records.finding import Finding, fingerprint
from validate_core.records.result import Result
from validate_core.records.run import Plan
from validate_core.session import Session


def judge(
    context: RunContext,
    results: Sequence[Result],
    scratch: ScratchRunner,
    previous: Sequence[Finding],
) -> list[Finding]:
    session, plan, change = context.session, context.plan, context.session.change
    if stopped_early(session, results):
        # An early answer is the point, so nothing more is run: not the base, and no replay.
        return [*findings_of(results, {}, change), _incomplete(results)]
    origins = classify_failures(plan.checks, results, change, scratch)
    guarded = session.workspace.guarded or session.workspace.sets_status
    return [
        *acceptable(findings_of(results, origins, change), change),
        *_not_run(plan, results),
        # A plugin's command that sets no status answers for its own claims, not for the change.
        *(unaccounted(session, plan, results) if session.workspace.sets_status else ()),
        *(run_guard(context, results, scratch) if guarded else ()),
        *scratch.findings,
    ]


def stopped_early(session: Session, results: Sequence[Result]) -> bool:
    return session.request.fail_fast and any(result.status == "fail" for result in results)


def _incomplete(results: Sequence[Result]) -> Finding:
    first = next(result for result in results if result.status == "fail")
    citation = "--fail-fast stopped at the first failure, so this list may be incomplete"
    location = first.raw_log_path
    return Finding(
        "check-note", first.check_id, citation, location, fingerprint("fail-fast"), blocks=False
    )


def _not_run(plan: Plan, results: Sequence[Result]) -> Iterator[Finding]:
    """`--only` never validates by omission."""
    ran = {result.check_id for result in results}
    for check in plan.checks:
        if check.check_id not in ran:
            yield Finding(
                kind="surface-unmeasured" if check.surface_check else "gate-unmeasured",
                id=check.check_id,
                citation=f"the planned check `{check.check_id}` has no result for these files",
                location=check.declared_at or check.cwd,
                fingerprint=fingerprint("not-run", check.check_id),
                reproduce="validate run",
            )
