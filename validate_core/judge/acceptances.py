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
    #: What it was given for, for whoever reads the file.
    citation: str = ""


@dataclass(frozen=True)
class AcceptanceLog:
    acceptances: tuple[Acceptance, ...] = ()


def _log_path(repository: Repository) -> Path:
    return repository.common_dir / "validate/acceptances.json"


def _read_log(repository: Repository) -> AcceptanceLog:
    path = _log_path(repository)
    return read_record(path, AcceptanceLog) if path.exists() else AcceptanceLog()


def record(repository: Repository, acceptance: Acceptance) -> None:
    path = _log_path(repository)
    with locked(path.with_suffix(".lock")):
        write_json(path, AcceptanceLog((*_read_log(repository).acceptances, acceptance)))


def accepted_in(repository: Repository, given: Iterable[str]) -> dict[str, str]:
    """Return who accepted each fingerprint, and why. One that is `given` may end in `=reason`."""
    accepted = {}
    for flag in given:
        fingerprint, _, reason = flag.partition("=")
        accepted[fingerprint.strip().lower()] = reason or "given with --accept"
    for entry in _read_log(repository).acceptances:
        accepted[entry.fingerprint] = f"{entry.by}: {entry.reason}"
    return accepted


def waive(findings: Iterable[Finding], accepted: Mapping[str, str]) -> list[Finding]:
    """Return `findings`, with each accepted one as a note, so that it still shows."""
    waived = []
    for finding in findings:
        if finding.blocks and finding.acceptable and finding.fingerprint in accepted:
            finding = replace(finding, blocks=False, accepted=accepted[finding.fingerprint])
        waived.append(finding)
    return waived
