"""workspace → scope → plan → run → analyses → judge → gates → verdict → stamp → reports"""

from __future__ import annotations

import time

from validate_core.analyses.stage import run_analyses
from validate_core.execute.context import RunContext
from validate_core.execute.executor import Executor, ExecutorFactory
from validate_core.execute.scratch import ScratchRunner
from validate_core.judge.absent_tests import with_absent_tests
from validate_core.judge.acceptances import accepted_in, waive
from validate_core.judge.bars import judge_bars
from validate_core.judge.base_values import results_at_base
from validate_core.judge.judge import judge
from validate_core.judge.stale_builds import with_fresh_builds
from validate_core.judge.tree_monitor import TreeMonitor
from validate_core.listener import Listener
from validate_core.outputs import artifacts
from validate_core.plan.planner import make_plan
from validate_core.publishing import publish_plan, publish_verdict
from validate_core.records.run import Run
from validate_core.session import Session
from validate_core.verdict import compute_verdict


def run_pipeline(session: Session, listener: Listener, executor: ExecutorFactory = Executor) -> Run:
    """Return the finished run. The merge of shards passes an `executor` that runs nothing."""
    workspace = session.workspace
    if resumed := workspace.resume(session.snapshot.digest):
        return publish_verdict(session, resumed)

    began = time.monotonic()
    scope = workspace.scope(session.change)
    plan = make_plan(session)
    accepted = accepted_in(session.repository, session.request.accept)
    previous = workspace.previous()
    publish_plan(session, scope, plan)
    workspace.approve(plan)

    with session.hiding_own_files():
        monitor = TreeMonitor(session)
        context = RunContext(session, plan, previous or (), listener)
        scratch = ScratchRunner(context)
        checks = executor(context, scratch, listener)
        with listener.running(plan.checks):
            results = with_absent_tests(context, scratch, checks.run())
            results = with_fresh_builds(context, scratch, results)
            results = run_analyses(context, scratch, results, listener)
            at_base = results_at_base(context, scratch, results)
        artifacts.write_results(session.staging, results)
        findings = judge(context, scratch, results)
        tree = monitor.check(results)
        context.cache.close(tree.after, unchanged=tree.unchanged)
        context.save_verdict_inputs(tree.after, tree.digest)

    findings += dict.fromkeys([*tree.findings, *checks.findings])
    gates, unmet = judge_bars(context, results, at_base, tree.digest, accepted)
    findings += [*unmet, *plan.findings, *workspace.review(results, gates)]
    verdict = compute_verdict(waive(findings, accepted), results, scope, tree.digest)
    run = Run(scope, plan, results, gates, verdict, previous, round(time.monotonic() - began, 3))
    return publish_verdict(session, run)
