"""What the reports of mutation testers have in common."""

from __future__ import annotations

from collections.abc import Sequence

from validate_core.api import Evidence, Fault, Location, Sample

_MEASURE = "mutation_score"
_LONGEST = 120


def mutant(place: Location | None, change: str, outcome: str, *, is_detected: bool) -> Sample:
    if place is None:
        raise ValueError("a mutant has no file")
    # No one is told of a detected one, and there may be many thousands.
    name = "" if is_detected else f"{outcome}: {' '.join(change.split()):.{_LONGEST}}"
    return Sample(_MEASURE, int(is_detected), place, name, whole=1)


def evidence(mutants: Sequence[Sample], untried: int = 0) -> Evidence:
    """A share of nothing would be a full score, so a report with no mutants gives none."""
    if untried:
        return Evidence(errors=(Fault(f"the run did not finish: {untried} mutants are untried"),))
    if not mutants:
        return Evidence(notes=(Fault("a report has no mutant that could be tested"),))
    score = 100 * sum(each.value for each in mutants) / len(mutants)
    return Evidence(measures={_MEASURE: score}, samples=tuple(mutants))
