"""A finding as plain text, for the formats that CI systems show."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from validate_core.api import Finding, Outline, fingerprint


def headline(finding: Finding) -> str:
    return Outline.text(finding.citation.strip().partition("\n")[0], 300)


def description(finding: Finding) -> str:
    accept = Outline.accept_command(finding)
    parts = (
        Outline.text(finding.citation, 2000),
        finding.advice,
        finding.reproduce and f"Reproduce: {finding.reproduce}",
        accept and f"A person may accept it: {accept}",
    )
    return Outline.text("\n\n".join(filter(None, parts)))


def rule_of(finding: Finding) -> str:
    return Outline.text(f"{finding.kind}/{finding.rule}" if finding.rule else finding.kind, 255)


def with_unique_fingerprints(findings: Sequence[Finding]) -> Iterator[tuple[Finding, str]]:
    """Yield each finding with a unique fingerprint, since CI systems hide repeats."""
    seen: Counter[str] = Counter()
    for finding in findings:
        own = finding.fingerprint
        yield finding, fingerprint(own, seen[own]) if seen[own] else own
        seen[own] += 1
