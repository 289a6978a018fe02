"""Building the one kind of finding that the guard reports."""

from __future__ import annotations

from validate_core.api import Finding, Location, fingerprint

_CLOSING_ADVICE = "If that can't be done, say so rather than work around it."


def suspect_pattern(
    rule: str, place: Location, citation: str, content: object, *, blocks: bool, advice: str = ""
) -> Finding:
    """Return a finding that a person can accept.

    An acceptance lapses when `content` changes, so give tokens or text, and never line numbers.
    """
    return Finding(
        kind="suspect-pattern",
        id="guard",
        citation=citation,
        location=str(place),
        fingerprint=fingerprint(rule, place.path, content),
        rule=rule,
        advice=f"{advice} {_CLOSING_ADVICE}" if advice and blocks else None,
        blocks=blocks,
        acceptable=True,
    )
