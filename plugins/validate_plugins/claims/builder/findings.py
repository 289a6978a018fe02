"""The audit's findings."""

from __future__ import annotations

from validate_core.api import Finding, Location, fingerprint


def finding(
    kind: str,
    subject: str,
    place: Location,
    citation: str,
    advice: str = "",
    *,
    blocks: bool = True,
) -> Finding:
    mark = fingerprint(kind, subject, place.path, citation.partition("\n")[0])
    return Finding(kind, subject, citation, str(place), mark, advice=advice or None, blocks=blocks)
