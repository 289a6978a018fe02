"""Test coverage: of lines, of branches, and of the changed lines."""

from __future__ import annotations

from validate_core.api import Measure, Topic, Wording


def _select(wording: Wording) -> list[str]:
    words = wording.words
    if wording.limit != "number" or wording.dimension not in ("", "percent"):
        return []
    if "new" in words:
        if "branch" in words:
            return []
        if "overall" in words:
            return ["diff_coverage_pct", "coverage_pct"]
        return ["diff_coverage_pct"]
    if "branch" not in words:
        return ["coverage_pct"]
    if "line" in words:
        return ["coverage_pct", "branch_coverage_pct"]
    return ["branch_coverage_pct"]


_COVERAGE = Topic(
    "coverage",
    qualifiers="test unit line branch new file executable executed exercised",
    synonyms={
        "coverage": ("cov", "covered", "cover", "covers", "cobertura", "lcov"),
        "line": ("statement", "statements"),
        "branch": ("branches",),
    },
    select=_select,
    priority=10,
)

MEASURES = (
    Measure("coverage_pct", unit="%", topic=_COVERAGE, check_class="coverage"),
    Measure("branch_coverage_pct", unit="%", topic=_COVERAGE),
    Measure("diff_coverage_pct", unit="%", topic=_COVERAGE),
    Measure("lines_total", check_class="coverage"),
    Measure("lines_covered", check_class="coverage"),
)
