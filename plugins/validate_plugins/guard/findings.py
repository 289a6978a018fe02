"""The one shape of all that the guard reports."""

from __future__ import annotations

from validate_core.api import Finding, Location, fingerprint

_BE_OPEN = "If that can't be done, say so rather than work around it."


def suspect_pattern(
    rule: str, place: Location, citation: str, content: object, *, blocks: bool, advice: str = ""
) -> Finding:
    """`content` is what an acceptance is given for: tokens or text, never line numbers."""
    return Finding(
        kind="suspect-pattern",
        id="guard",
        citation=citation,
        location=str(place),
        fingerprint=fingerprint(rule, place.path, content),
        rule=rule,
        advice=f"{advice} {_BE_OPEN}" if advice and blocks else None,
        blocks=blocks,
        acceptable=True,
    )
