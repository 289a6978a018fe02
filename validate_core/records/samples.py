"""One number from a measure's samples."""

from __future__ import annotations

from collections.abc import Sequence

from validate_core.records.evidence import Sample


def worst(samples: Sequence[Sample], direction: str) -> float:
    return (max if direction == "lower" else min)((each.value for each in samples), default=0)


def share(samples: Sequence[Sample], direction: str) -> float:
    """Return the percentage. With nothing to count, it is the best there is."""
    if whole := sum(each.whole for each in samples):
        return 100 * sum(each.value for each in samples) / whole
    return 0 if direction == "lower" else 100
