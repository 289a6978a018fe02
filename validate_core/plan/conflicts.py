"""Files that a merge left in conflict."""

from __future__ import annotations

from collections.abc import Iterator

from validate_core.change.snapshot import Snapshot
from validate_core.records.finding import Finding, fingerprint


def conflicts(snapshot: Snapshot) -> Iterator[Finding]:
    """Yield a finding for each unmerged file that still has a conflict marker."""
    for path in snapshot.unmerged:
        for number, line in enumerate(snapshot.tree.read_source(path).split("\n"), 1):
            if line.startswith("<<<<<<< "):
                citation, identity = f"a conflict is not resolved: {line}", ("conflict", path)
                location = f"{path}:{number}"
                yield Finding("check-failed", "tree", citation, location, fingerprint(*identity))
                break
