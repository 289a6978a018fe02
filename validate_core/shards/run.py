"""A shard goes the pipeline's way as far as the records. The merge takes it from there."""

from __future__ import annotations

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from validate_core import artifacts
from validate_core.change.git import Repository
from validate_core.cli.progress import Progress
from validate_core.entry import run_session
from validate_core.errors import InputError
from validate_core.execute.context import RunContext
from validate_core.execute.scratch import ScratchRunner
from validate_core.judge.tree_monitor import TreeMonitor
from validate_core.outputs import lifecycle
from validate_core.outputs.folder import DEFAULT
from validate_core.plan.needs import with_needs
from validate_core.plan.planner import make_plan
from validate_core.records.result import Result
from validate_core.records.run import Plan, Request
from validate_core.session import Session
from validate_core.shards.executors import ShardExecutor
from validate_core.shards.record import Shard, plan_digest, read_shards
from validate_core.shards.split import Durations, deal
from validate_core.system.state import read_record, write_json


def run_shard(session: Session, index: int, count: int) -> Sequence[Result]:
    request, out, change = session.request, session.workspace.out, session.change
    plan = make_plan(session)
    shares = deal(plan.checks, change.tree, session.host.runners, _durations(request), count)
    artifacts.begin(session.repository, out, session.workspace.scope(change), plan)

    with session.checking():
        monitor, context = TreeMonitor(session), RunContext(session, plan)
        with Progress(with_needs(shares[index - 1], plan.checks)) as progress:
            executor = ShardExecutor(context, ScratchRunner(context), progress, shares, index)
            results = executor.run()
        artifacts.write_results(session.staging, results)
        tree_check = monitor.check(results)
        if tree_check.unchanged:
            context.cache.commit(tree_check.after)
        else:
            context.cache.abandon()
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
    with session.concluding():
        write_json(out / "shard.json", shard)
    return results


def _durations(request: Request) -> Durations:
    path = request.durations
    # Safe: a first run has none to give, and they only balance the shards.
    return read_record(path, Durations) if path and path.exists() else Durations()


def gather_logs(session: Session, plan: Plan, shards: Mapping[Path, Shard]) -> None:
    """Before the run, during which shards' folders in the work tree are put aside."""
    results = session.staging / "results"
    results.mkdir(parents=True, exist_ok=True)
    for folder, shard in shards.items():
        for name in shard.attempts.keys() & {check.check_id for check in plan.checks}:
            log, files = f"{name}.log", f"{name}.files"
            with (folder / "results" / log).open("rb") as part, (results / log).open("ab") as whole:
                shutil.copyfileobj(part, whole)
            if (folder / "results" / files).is_dir():
                shutil.copytree(folder / "results" / files, results / files, dirs_exist_ok=True)


def prepare_merge(
    request: Request, folders: Sequence[Path]
) -> tuple[Request, Mapping[Path, Shard]]:
    """The request that the shards were run with, and their records."""
    repository = Repository.containing(request.folder)
    # A run that was killed may have left a shard's files aside.
    with run_session(request):
        shards = read_shards(folders)
    if (request.out or repository.root / DEFAULT) in shards:
        raise InputError("the merge would overwrite a shard's folder: name another with --out")
    for folder in shards:
        lifecycle.adopt(repository, folder)
    first = next(iter(shards.values()))
    return replace(
        request,
        base=first.base,
        everything=first.everything,
        manifest=repository.root / first.manifest if first.manifest else None,
        epic=first.epic,
        no_epic=first.no_epic,
        no_stamp=request.no_stamp or any(shard.no_stamp for shard in shards.values()),
    ), shards
