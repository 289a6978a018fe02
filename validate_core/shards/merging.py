"""Getting the shards' records ready for the run that joins them."""

from __future__ import annotations

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.change.git import Repository
from validate_core.errors import InputError
from validate_core.outputs import lifecycle
from validate_core.outputs.folder import DEFAULT_OUT
from validate_core.plan.planner import make_plan
from validate_core.records.run import Request
from validate_core.session import Session
from validate_core.shards.record import Shard, read_shards, require_match


def load_shards(session: Session, folders: Sequence[Path]) -> Mapping[Path, Shard]:
    """Return each shard by its folder, and put the files there on record as ours."""
    repository = session.repository
    shards = read_shards(folders)
    if (session.request.out or repository.root / DEFAULT_OUT) in shards:
        raise InputError("the merge would overwrite a shard's folder: name another with --out")
    for folder in shards:
        lifecycle.adopt(repository, folder)
    return shards


def request_of(shards: Mapping[Path, Shard], request: Request, repository: Repository) -> Request:
    """Return `request` with the options that the shards were planned with."""
    first = next(iter(shards.values()))
    return replace(
        request,
        base=first.base,
        everything=first.everything,
        manifest=repository.root / first.manifest if first.manifest else None,
        epic=first.epic,
        no_epic=first.no_epic,
        no_stamp=request.no_stamp or any(shard.no_stamp for shard in shards.values()),
    )


def prepare(session: Session, shards: Mapping[Path, Shard]) -> None:
    """Refuse shards of another tree or plan, and gather the logs before the run puts them aside."""
    plan = make_plan(session)
    require_match(list(shards.values()), session.snapshot.digest, plan)
    results = session.staging / "results"
    results.mkdir(parents=True, exist_ok=True)
    for folder, shard in shards.items():
        for name in shard.attempts.keys() & {check.check_id for check in plan.checks}:
            log, files = f"{name}.log", f"{name}.files"
            with (folder / "results" / log).open("rb") as part, (results / log).open("ab") as whole:
                shutil.copyfileobj(part, whole)
            if (folder / "results" / files).is_dir():
                shutil.copytree(folder / "results" / files, results / files, dirs_exist_ok=True)
