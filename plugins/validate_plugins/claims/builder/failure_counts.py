"""How often in a row each gate has failed. It is kept in the git folder, outside the change."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from validate_core.api import Repository, locked, read_record, write_json
from validate_plugins.claims.builder.outcomes import GateOutcome

MAX_FAILURES = 3


@dataclass(frozen=True)
class _FailureCounts:
    failures: Mapping[str, int] = field(default_factory=dict)


def count_failures(
    repository: Repository, profile: str, gates: Sequence[GateOutcome]
) -> dict[int, int]:
    """Add this run, and give the count of each gate that failed in it."""
    path = repository.state_dir / "builder-failures.json"
    with locked(path.with_suffix(".lock")):
        failures = dict(read_record(path, _FailureCounts).failures) if path.exists() else {}
        counts = {}
        for gate in gates:
            key = f"{repository.branch}:{profile}:{gate.gate}"
            if gate.status == "FAIL":
                counts[gate.gate] = failures[key] = failures.get(key, 0) + 1
            elif gate.status == "PASS":
                failures.pop(key, None)
        write_json(path, _FailureCounts(failures))
    return counts
