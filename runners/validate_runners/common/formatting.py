"""The checks that are planned only because a bar asks for formatting."""

from __future__ import annotations

from dataclasses import replace

from validate_core.api import Check, Evidence, Fault, Job, PlanContext

MEASURE = "format_errors"
_GAP = "unanswered"


def is_wanted(context: PlanContext) -> bool:
    return not context.wanted.isdisjoint((MEASURE, f"new_{MEASURE}"))


def for_bar(check: Check, why: str) -> Check:
    """Return a formatter's check that the team doesn't enforce, so that only the bar blocks."""
    reason = f"a bar asks for {MEASURE}, and {why}"
    return replace(check, reason=reason, provides=("findings_total", MEASURE), only_counts=True)


def unanswered(check: Check, why: str) -> Check:
    """Return a check that reports nothing, so that no other language's formatter meets the bar."""
    return replace(for_bar(check, why), options={**check.options, _GAP: why})


def gap(job: Job) -> Evidence | None:
    """Return the evidence of an `unanswered` check, or None for any other."""
    if _GAP not in job.check.options:
        return None
    message = f"formatting is not measured: {job.check.options[_GAP]}. Name a command in the row"
    # Safe: the check was to report the measure, so the bar is unmeasured.
    return Evidence(notes=(Fault(message),), examined="not measured")
