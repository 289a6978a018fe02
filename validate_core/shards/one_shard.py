"""Running one shard, which follows the pipeline as far as the result records."""

from __future__ import annotations

from collections.abc import Sequence

from validate_core.execute.context import RunContext
from validate_core.execute.scratch import ScratchRunner
from validate_core.host.analyses import without_analyses
from validate_core.judge.tree_monitor import TreeMonitor
from validate_core.listener import Listener
from validate_core.outputs import artifacts
from validate_core.outputs.durations import Durations
from validate_core.plan.needs import with_needs
from validate_core.plan.planner import make_plan
from validate_core.records.result import Result
from validate_core.records.run import Request
from validate_core.session import Session
from validate_core.shards.executors import ShardExecutor
from validate_core.shards.record import Shard, plan_digest
from validate_core.shards.split import split_checks
from validate_core.system.state import read_record, write_json


def run_shard(session: Session, index: int, count: int, listener: Listener) -> Sequence[Result]:
    request, out, change = session.request, session.workspace.out, session.change
    plan = make_plan(session)
    checks = without_analyses(plan.checks)
    shares = split_checks(checks, change.tree, session.host.runners, _durations(request), count)
    artifacts.write_plan(session.repository, out, session.workspace.scope(change), plan)

    with session.hiding_own_files():
        monitor, context = TreeMonitor(session), RunContext(session, plan)
        with listener.running(with_needs(shares[index - 1], checks)):
            executor = ShardExecutor(context, ScratchRunner(context), listener, shares, index)
            results = executor.run()
        artifacts.write_results(session.staging, results)
        tree_check = monitor.check(results)
        context.cache.close(tree_check.after, unchanged=tree_check.unchanged)
    shard = Shard(
        index=index,
        shares=shares,
        trees=(session.snapshot.digest, tree_check.digest),
        plan=plan_digest(plan),
        base=change.base,
        everything=request.everything,
        manifest=session.repository.display(request.manifest) if request.manifest else None,
        epic=request.epic,
        no_epic=request.no_epic,
        no_stamp=request.no_stamp,
        attempts=executor.attempts,
        findings=tree_check.findings,
    )
    with session.recording_outputs():
        write_json(out / "shard.json", shard)
    return results


def _durations(request: Request) -> Durations:
    path = request.durations
    # Safe: a first run has none to give, and they only balance the shards.
    return read_record(path, Durations) if path and path.exists() else Durations()
