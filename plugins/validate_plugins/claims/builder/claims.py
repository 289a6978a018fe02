"""The rows that claim something is Verified, Provisional or Blocked."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from validate_core.api import Document, Finding, InputError, Location, Section, Table, slug
from validate_plugins.claims.builder.blocks import is_nothing, is_placeholder
from validate_plugins.claims.builder.findings import finding
from validate_plugins.claims.builder.intent import TITLES
from validate_plugins.claims.builder.log_parser import is_of_gates
from validate_plugins.claims.builder.sources import EvidenceSources

_STATES = ("verified", "provisional", "blocked")
_COVERAGE = [f"{word} {title} Coverage".strip() for word in ("Intent", "") for title in TITLES]


class Claim(NamedTuple):
    subject: str
    status: str
    #: None in a table of commands and what they printed.
    evidence: str | None
    links: tuple[str, ...]
    place: Location
    is_behavior: bool

    @property
    def state(self) -> str:
        return slug(self.status).partition("-")[0]


def claims_in(document: Document, path: str) -> Iterator[Claim]:
    sections_found = [each for home in document.find(*_COVERAGE) for each in home.walk()]
    for section in document.walk():
        is_home = any(section is home for home in sections_found)
        for table in section.tables():
            is_coverage = is_home or table.column(*TITLES) is not None
            if is_home and table.column("Status", "State", "Evidence State") is None:
                raise InputError("this table of Behaviors has no `Status` column", path, table.line)
            if is_coverage or not (is_of_gates(table) or _is_of_others(table)):
                yield from _rows(table, section, is_coverage)


def _is_of_others(table: Table) -> bool:
    is_review = table.column("Severity") is not None and table.column("Pitfall") is None
    return is_review or table.column("Shard") is not None


def _rows(table: Table, section: Section, is_coverage: bool) -> Iterator[Claim]:
    status = table.column("Status", "State", "Evidence State", "Pass")
    evidence = table.column("Evidence", "Source")
    if status is None or not (is_coverage or evidence is not None or table.column("Command")):
        return
    subject = table.column(*TITLES, "Check", "Item", "Pitfall", "Claim") or 0
    for row in table.rows():
        if all(is_placeholder(row.cell(column)) for column in (subject, status)):
            continue
        cited = row.cell(evidence) if is_coverage or evidence is not None else None
        links = tuple(link.target for link in section.links if link.line == row.line)
        place = Location(table.name, row.line)
        yield Claim(row.cell(subject), row.cell(status), cited, links, place, is_coverage)


def findings_of(claim: Claim, sources: EvidenceSources, *, is_logged: bool) -> Iterator[Finding]:
    """Outside the log, a status in other words is no claim: a decision may be "Accepted"."""
    subject, quoted = slug(claim.subject)[:60] or "claim", f'"{claim.subject:.120}"'
    own = [probe for probe in sources.probes if _is_named(probe.name, claim)]
    against = next(filter(None, map(sources.of_probe, own)), None)
    is_unknown = claim.state not in _STATES and (claim.is_behavior or not is_nothing(claim.status))
    if against and claim.state in ("verified", "pass", "yes"):
        message = f"{quoted} is logged as {claim.status}, but {against}"
        yield finding("claim-overturned", subject, claim.place, message)
    elif claim.evidence is None:
        return
    elif claim.state == "verified":
        if why := sources.why_unsupported(claim.evidence, claim.links):
            message = f"{quoted} is Verified with no source that holds: {why}"
            advice = "Cite a gate that passes, a file or a test; or mark it Provisional."
            yield finding("claim-unsupported", subject, claim.place, message, advice)
    elif is_unknown and is_logged:
        message = f'{quoted} has the status "{claim.status}", not Verified, Provisional or Blocked'
        yield finding("claim-state-unknown", subject, claim.place, message)


def _is_named(name: str, claim: Claim) -> bool:
    """In full or, for "Pitfall 2: Stray prints", by either half."""
    names = {slug(name), *map(slug, re.split(r"(?<=\d)[:.]", name, maxsplit=1))}
    return not claim.is_behavior and slug(claim.subject) in names
