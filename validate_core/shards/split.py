"""Splitting checks and test files among shards, the same way on every machine."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from validate_core.change.tree import Tree
from validate_core.host.interfaces import Runner
from validate_core.outputs.durations import Durations
from validate_core.records.check import Check

# Guesses, for what has no recorded duration.
_CHECK_S = 5.0
_BYTES_PER_SECOND = 4000
# Below this, a second start of the tool costs more than the split saves.
_SHORTEST_SPLIT_S = 2.0


#: One shard's checks, each with its test files there; none if the check runs whole.
Share = Mapping[str, tuple[str, ...]]


def split_checks(
    checks: Sequence[Check],
    tree: Tree,
    runners: Mapping[str, Runner],
    durations: Durations,
    count: int,
) -> tuple[Share, ...]:
    """Return each shard's share. The longest piece goes first, to the lightest shard."""
    needed = {name for check in checks for name in check.needs}
    pieces: list[tuple[float, str, str]] = []
    for check in checks:
        name, runner = check.check_id, runners.get(check.runner)
        seconds = durations.checks.get(name, _CHECK_S)
        splits = name not in needed and seconds >= _SHORTEST_SPLIT_S
        if runner and splits and (files := set(runner.test_files(check, tree))):
            recorded = durations.test_files.get(name, {})
            # A plugin of the tool may make tests of other files, which only a run can show.
            weights = _weights(files.union(filter(tree.__contains__, recorded)), recorded, tree)
            pieces += [(weight, name, path) for path, weight in weights.items()]
        else:
            pieces.append((seconds, name, ""))
    loads = Counter[int]()
    shares: list[dict[str, tuple[str, ...]]] = [{} for _ in range(count)]
    for seconds, name, path in sorted(pieces, key=lambda piece: (-piece[0], piece)):
        lightest = min(range(count), key=loads.__getitem__)
        loads[lightest] += max(round(seconds * 1000), 1)
        shares[lightest][name] = shares[lightest].get(name, ()) + ((path,) if path else ())
    return tuple(shares)


def _weights(files: set[str], recorded: Mapping[str, float], tree: Tree) -> dict[str, float]:
    if not recorded:
        return {path: len(tree.read_bytes(path)) / _BYTES_PER_SECOND for path in files}
    usual = sum(recorded.values()) / len(recorded)
    return {path: recorded.get(path, usual) for path in files}
