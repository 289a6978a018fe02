"""Findings, and the verdict that follows from them."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field
from typing import Literal

from validate_core.records.result import Counts

#: Who can clear a finding: the author, whoever keeps the machine, an outside service, a person.
Owner = Literal["code", "environment", "service", "person"]


@dataclass(frozen=True)
class Finding:
    """One thing to fix or, where `blocks` is false, to know."""

    kind: str
    #: The check or the lens row.
    id: str
    #: Quoted from what was captured. Its first line stands alone as a headline.
    citation: str
    #: `path:line` from the repository root, else a path.
    location: str
    #: Stable when lines move. For an `acceptable` finding it covers the content in question,
    #: so an acceptance lapses when that changes.
    fingerprint: str
    rule: str | None = None
    raw_log_path: str | None = None
    related_checks: tuple[str, ...] = ()
    reproduce: str | None = None
    #: What would clear it, where the citation doesn't make that plain.
    advice: str | None = None
    owner: Owner = "code"
    blocks: bool = True
    #: A person may waive it with `validate accept`.
    acceptable: bool = False
    #: Who waived it, and why.
    accepted: str | None = None


@dataclass(frozen=True)
class Verdict:
    """`verdict.json`."""

    #: A verdict was computed.
    ok: bool
    verdict: Literal["validated", "fix_required"] | None
    epic_id: str | None = None
    round: int | None = None
    checks: Counts = field(default_factory=Counts)
    findings: tuple[Finding, ...] = ()
    notes: tuple[Finding, ...] = ()
    errors: tuple[str, ...] = ()
    stamped: bool = False
    escalate: bool = False
    #: A digest of the content that it was given for.
    tree: str | None = None

    @property
    def exit_code(self) -> int:
        return {"validated": 0, "fix_required": 1, None: 3}[self.verdict]


def fingerprint(*parts: object) -> str:
    """Return a short, stable hash of `parts`. Leave line numbers out of them."""
    joined = "\0".join(map(str, parts))
    return hashlib.sha256(joined.encode("utf-8", "backslashreplace")).hexdigest()[:16]
