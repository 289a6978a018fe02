"""workspace → scope → plan → run → records → gates + judge → verdict → stamp → reports"""

from __future__ import annotations

import contextlib
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from validate_core import artifacts
from validate_core.cli.progress import Progress
from validate_core.errors import InputError
from validate_core.execute.context import RunContext
from validate_core.execute.executor import Executor
from validate_core.execute.scratch import ScratchRunner
from validate_core.host.registry import PLUGIN_FAULTS, describe_fault
from validate_core.judge.absent_tests import with_absent_tests
from validate_core.judge.acceptances import accepted_in, waive
from validate_core.judge.judge import judge, stopped_early
from validate_core.judge.pending_commit import incomplete_commit
from validate_core.judge.proof import with_proof
from validate_core.judge.stale_builds import with_fresh_builds
from validate_core.judge.tree_monitor import TreeMonitor
from validate_core.plan.planner import make_plan
from validate_core.records.bar import Gate
from validate_core.records.finding import Finding
from validate_core.records.result import Result
from validate_core.records.run import Plan, Run
from validate_core.session import Session
from validate_core.system import signals
from validate_core.system.state import write_json
from validate_core.verdict import compute_verdict

if TYPE_CHECKING:
    from validate_core.shards.record import Shard


def run_pipeline(session: Session, shards: Mapping[Path, Shard] | None = None) -> Run:
    """With `shards`, their records stand in for running the checks."""
    workspace = session.workspace
    run = workspace.resume(session.snapshot.digest) or _assess(session, shards or {})
    if workspace.sets_status:
        signals.finish_first()
    with session.concluding():
        artifacts.write_judgement(workspace.out, run)
        run = _stamp(session, run)
        _seal(session, run)
        run = _report(session, run)
        workspace.close(run)
    return run


def _assess(session: Session, shards: Mapping[Path, Shard]) -> Run:
    began = time.monotonic()
    workspace, repository = session.workspace, session.repository
    scope = workspace.scope(session.change)
    plan = make_plan(session)
    accepted = accepted_in(repository, session.request.accept)
    previous = workspace.previous()
    artifacts.begin(repository, workspace.out, scope, plan)
    if workspace.sets_status:
        artifacts.remember(repository, workspace.out)
    workspace.approve(plan)

    with session.checking():
        monitor, context = TreeMonitor(session), RunContext(session, plan, previous or ())
        scratch = ScratchRunner(context)
        ran = with_absent_tests(
            _results(context, scratch, shards), plan.checks, session.snapshot, scratch
        )
        results = with_proof(
            with_fresh_builds(ran, context, scratch), plan, session.change, scratch
        )
        artifacts.write_results(session.staging, results)

        judged = judge(context, results, scratch, previous or ())
        lacking = incomplete_commit(session, plan.checks, results, scratch)
        tree_check = monitor.check(results)
        if tree_check.unchanged:
            context.cache.commit(tree_check.after)
        else:
            context.cache.abandon()
        if workspace.sets_status:
            grounds = context.cache.grounds(
                tree_check.after, tree_check.digest, _chosen_base(session)
            )
            grounds.against(session.change).save(repository)
    gates, unmet = _gates(session, plan, results, tree_check.digest, accepted)
    modified = dict.fromkeys(
        sum((shard.findings for shard in shards.values()), tree_check.findings)
    )
    reviewed = workspace.review(results, gates)
    findings = waive([*judged, *lacking, *modified, *unmet, *plan.findings, *reviewed], accepted)
    verdict = compute_verdict(findings, results, scope, tree_check.digest)
    return Run(scope, plan, results, gates, verdict, previous, round(time.monotonic() - began, 3))


def _chosen_base(session: Session) -> str | None:
    """What `--base` named, unless a run without it would have checked the same change."""
    if session.request.base:
        # Safe: where no default can be found, the one that was named is reported.
        with contextlib.suppress(InputError):
            if session.default_base.commit == session.change.base:
                return None
    return session.request.base


def _results(
    context: RunContext, scratch: ScratchRunner, shards: Mapping[Path, Shard]
) -> tuple[Result, ...]:
    with Progress(context.plan.checks) as progress:
        if not shards:
            return Executor(context, scratch, progress).run()
        from validate_core.shards.executors import MergeExecutor

        return MergeExecutor(context, scratch, progress, shards).run()


def _gates(
    session: Session, plan: Plan, results: Sequence[Result], tree: str, accepted: Mapping[str, str]
) -> tuple[tuple[Gate, ...], Sequence[Finding]]:
    if not plan.bars or stopped_early(session, results):
        return (), ()
    from validate_core.gates.evaluate import evaluate

    gates, findings = evaluate(plan.bars, results, tree)
    signed = {finding.location for finding in waive(findings, accepted) if finding.accepted}
    return tuple(
        replace(gate, status="met", measured="signed off")
        if gate.status == "waiting" and gate.bar.location in signed
        else gate
        for gate in gates
    ), findings


def _stamp(session: Session, run: Run) -> Run:
    if run.verdict.verdict is None:
        return run
    stamped = session.workspace.stamp(run)
    verdict = replace(run.verdict, stamped=stamped.stamped, escalate=stamped.escalate)
    write_json(session.workspace.out / "verdict.json", verdict)
    return replace(run, verdict=verdict)


def _seal(session: Session, run: Run) -> None:
    if session.workspace.sets_status:
        out, plain = session.workspace.out, session.request.is_plain
        artifacts.remember(session.repository, out, run.results, plain=plain)


def _report(session: Session, run: Run) -> Run:
    """A reporter that fails costs its report, never the verdict."""
    errors = []
    for reporter in session.host.reporters:
        try:
            reporter.report(run, session.repository.root, session.workspace.out)
            if session.workspace.sets_status:
                reporter.publish(run, session.request, session.repository)
        except PLUGIN_FAULTS as error:
            # Safe: the verdict is already written, and the failure is shown with it.
            errors.append(f"the reporter `{reporter.name}` failed: {describe_fault(error)}")
    if errors:
        run = replace(run, verdict=replace(run.verdict, errors=(*run.verdict.errors, *errors)))
        # Safe: what stays on disk is the same verdict, less these errors.
        with contextlib.suppress(OSError):
            write_json(session.workspace.out / "verdict.json", run.verdict)
            _seal(session, run)
    return run
