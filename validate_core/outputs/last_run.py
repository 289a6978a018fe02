"""The record of which verdict was the last one given in a work tree."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from validate_core.change.git import Repository
from validate_core.errors import InputError
from validate_core.outputs import aside
from validate_core.records.finding import Verdict
from validate_core.records.result import Result
from validate_core.system.state import read_record, write_json


@dataclass(frozen=True)
class LastRun:
    """Kept in the git folder, so that a `verdict.json` from anywhere else is only a claim."""

    #: From the root, unless it lies outside.
    out: str
    #: The SHA-256 of its `verdict.json`; None while it has none.
    seal: str | None = None
    #: Seconds by check, for starting the longest first.
    durations: Mapping[str, float] = field(default_factory=dict)
    #: See `Request.is_plain`.
    plain: bool = False


def save(
    repository: Repository, out: Path, results: Sequence[Result] = (), *, plain: bool = False
) -> None:
    """Make the verdict in `out`, or its lack of one, the last."""
    last = load(repository)
    durations = dict(last.durations) if last else {}
    durations |= {result.check_id: result.duration_s for result in results if not result.cached}
    record = LastRun(repository.display(out), _sha256(out / "verdict.json"), durations, plain)
    write_json(repository.state_dir / "last.json", record)


def load(repository: Repository) -> LastRun | None:
    try:
        return read_record(repository.state_dir / "last.json", LastRun)
    except InputError:
        # Safe: `status` then has no verdict to give.
        return None


def saved_at(repository: Repository) -> float:
    return (repository.state_dir / "last.json").stat().st_mtime


def load_verdict(repository: Repository) -> Verdict | None:
    """Return the last verdict, if its file is still as we wrote it."""
    last = load(repository)
    if not (last and last.seal):
        return None
    # A plugin's command may be running, with this verdict put aside.
    path = aside.current_path(repository, repository.root / last.out / "verdict.json")
    return read_record(path, Verdict) if last.seal == _sha256(path) else None


def _sha256(path: Path) -> str | None:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError:
        # Safe: without a seal there is no verdict.
        return None
