"""The judge stage: from the results and the diff to findings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from validate_core.execute.context import RunContext
from validate_core.execute.scratch import ScratchRunner
from validate_core.judge.failures import findings_of
from validate_core.judge.guard_step import run_guard
from validate_core.judge.pending_commit import incomplete_commit
from validate_core.judge.regressions import classify_failures
from validate_core.judge.stale_builds import make_acceptable
from validate_core.judge.untested_changes import find_untested
from validate_core.records.finding import Finding, fingerprint
from validate_core.records.result import Result
from validate_core.records.run import Plan


def judge(context: RunContext, scratch: ScratchRunner, results: Sequence[Result]) -> list[Finding]:
    """Return the findings and notes on the results and the change, but for those of the bars."""
    session, plan, change = context.session, context.plan, context.session.change
    workspace = session.workspace
    if context.stopped_early(results):
        # An early answer is the point, so nothing more is run: not the base, and no replay.
        findings = [
            *findings_of(results, {}, change, context.plan.wanted),
            _fail_fast_note(results),
        ]
    else:
        origins = classify_failures(plan.checks, results, change, scratch)
        findings = list(
            make_acceptable(findings_of(results, origins, change, context.plan.wanted), change)
        )
        findings += _not_run(plan, results)
        # A plugin's command that sets no status answers for its own claims, not for the change.
        if workspace.sets_status:
            findings += find_untested(session, plan, results)
        if workspace.guarded or workspace.sets_status:
            findings += run_guard(context, results, scratch)
        findings += scratch.copies.findings
    findings += incomplete_commit(session, plan.checks, results, scratch)
    return findings


def _fail_fast_note(results: Sequence[Result]) -> Finding:
    first = next(result for result in results if result.blocks)
    citation = "--fail-fast stopped at the first failure, so this list may be incomplete"
    location = first.raw_log_path
    return Finding(
        "check-note", first.check_id, citation, location, fingerprint("fail-fast"), blocks=False
    )


def _not_run(plan: Plan, results: Sequence[Result]) -> Iterator[Finding]:
    """Yield a finding for each check with no result, so that `--only` can't validate alone."""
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
