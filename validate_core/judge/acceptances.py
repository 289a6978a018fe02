"""A person's decisions. They live outside the change, in the git folder or on the command line."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from validate_core.change.git import Repository
from validate_core.records.finding import Finding
from validate_core.system.state import locked, read_record, write_json


@dataclass(frozen=True)
class Acceptance:
    fingerprint: str
    reason: str
    by: str
    at: str
    #: What it was given for, for whoever reads the ledger.
    citation: str = ""


@dataclass(frozen=True)
class Ledger:
    acceptances: tuple[Acceptance, ...] = ()


def _ledger_path(repository: Repository) -> Path:
    return repository.common_dir / "validate/acceptances.json"


def _read_ledger(repository: Repository) -> Ledger:
    path = _ledger_path(repository)
    return read_record(path, Ledger) if path.exists() else Ledger()


def record(repository: Repository, acceptance: Acceptance) -> None:
    path = _ledger_path(repository)
    with locked(path.with_suffix(".lock")):
        write_json(path, Ledger((*_read_ledger(repository).acceptances, acceptance)))


def accepted_in(repository: Repository, given: Iterable[str]) -> dict[str, str]:
    """Who accepted each fingerprint, and why. One that is `given` may end in `=reason`."""
    flags = (flag.partition("=") for flag in given)
    return {name.strip().lower(): why or "given with --accept" for name, _, why in flags} | {
        entry.fingerprint: f"{entry.by}: {entry.reason}"
        for entry in _read_ledger(repository).acceptances
    }


def waive(findings: Iterable[Finding], accepted: Mapping[str, str]) -> list[Finding]:
    """An accepted finding becomes a note, so that it always shows."""
    return [
        replace(finding, blocks=False, accepted=accepted[finding.fingerprint])
        if finding.blocks and finding.acceptable and finding.fingerprint in accepted
        else finding
        for finding in findings
    ]
