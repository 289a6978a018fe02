"""`shard.json`, and the check that a set of them makes up one run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from validate_core.errors import InputError
from validate_core.execute.attempt import Attempt
from validate_core.records.finding import Finding, fingerprint
from validate_core.records.run import Plan
from validate_core.shards.split import Share
from validate_core.system.state import read_record


@dataclass(frozen=True)
class Shard:
    index: int
    #: The share of every shard, in order.
    shares: tuple[Share, ...]
    #: The digest of the files before its checks, and with what those added.
    trees: tuple[str, str]
    plan: str
    #: The merge base, and the options that the merge must plan with.
    base: str | None
    everything: bool
    manifest: str | None
    epic: str | None
    no_epic: bool
    no_stamp: bool
    attempts: Mapping[str, Attempt]
    #: What its checks did to the files.
    findings: tuple[Finding, ...]


def plan_digest(plan: Plan) -> str:
    """Return a digest of those parts of the plan that are the same on any machine."""
    return fingerprint(
        [(c.check_id, c.runner, c.check_class, c.command, c.cwd, c.needs) for c in plan.checks],
        sorted(plan.wanted),
    )


def read_shards(folders: Sequence[Path]) -> dict[Path, Shard]:
    """Return the shards by folder, in order. Raise unless they are all those of one split."""
    found: dict[int, tuple[Path, Shard]] = {}
    for folder in folders:
        if not (folder / "shard.json").is_file():
            raise InputError("has no shard.json: give the --out of a finished shard", str(folder))
        shard = read_record(folder / "shard.json", Shard)
        if shard.index in found:
            also = f"shard {shard.index} is repeated; the first is {found[shard.index][0]}"
            raise InputError(also, str(folder))
        found[shard.index] = folder, shard
    first_folder, first = found[min(found)]
    trees = _equal_trees([found[index][1] for index in sorted(found)])
    for folder, shard in found.values():
        for differs, what in (
            (len(shard.shares) != len(first.shares), "number of shards"),
            (shard.trees[0] not in trees, "tree"),
            (shard.base != first.base, "base"),
            (shard.plan != first.plan, "plan"),
            (shard.shares != first.shares, "split (give all shards the same --durations)"),
        ):
            if differs:
                raise InputError(f"is of another {what} than {first_folder}", str(folder))
    count = len(first.shares)
    if missing := [f"{index}/{count}" for index in range(1, count + 1) if index not in found]:
        raise InputError(f"missing shard: {', '.join(missing)}")
    return dict(found[index] for index in sorted(found))


def require_match(shards: Sequence[Shard], tree: str, plan: Plan) -> None:
    if tree not in _equal_trees(shards):
        raise InputError("the shards are of another tree than this one: check out what they ran on")
    if shards[0].plan != plan_digest(plan):
        raise InputError("the shards have another plan than this machine: install the same plugins")


def _equal_trees(shards: Sequence[Shard]) -> set[str]:
    """Return the digests that count as the first shard's tree.

    Shards that ran in turn in one folder each saw the untracked output of those before.
    """
    reached = set(shards[0].trees)
    for _ in shards:
        reached.update(*(shard.trees for shard in shards if reached.intersection(shard.trees)))
    return reached
