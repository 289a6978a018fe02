"""Test coverage: of lines, branches, functions and statements, and of the change."""

from __future__ import annotations

from validate_core.api import Measure, Topic, Wording

_MEASURES_BY_WORD = {
    "line": "coverage_pct",
    "branch": "branch_coverage_pct",
    "function": "function_coverage_pct",
    "method": "function_coverage_pct",
    "statement": "statement_coverage_pct",
}
#: With no other word than these, "Branches | 80%" can only be a row of a table of coverage.
_IMPLYING = frozenset((*_MEASURES_BY_WORD, "jointly", "overall", "singly", "new", "test", "unit"))
_TOOLS = (
    *(
        "cobertura",
        "lcov",
        "codecov",
        "coveralls",
        "c8",
        "v8",
        "nyc",
        "gcov",
        "gcovr",
        "grcov",
        "kover",
    ),
    *("tarpaulin", "cargo tarpaulin", "llvm cov", "cargo llvm cov", "opencover", "dotcover"),
)


def _select(wording: Wording) -> list[str]:
    words = wording.words
    if wording.limit != "number" or wording.dimension not in ("", "percent"):
        return []
    if "coverage" not in words and not (wording.dimension and words <= _IMPLYING):
        return []
    named = list(dict.fromkeys(name for word, name in _MEASURES_BY_WORD.items() if word in words))
    # In "every changed file", all of each such file counts.
    if "new" not in words or "singly" in words:
        return named or ["coverage_pct"]
    if "function_coverage_pct" in named:
        return []
    if "branch" not in words:
        changed = ["diff_coverage_pct"]
    elif words & {"jointly", "statement"}:
        changed = ["diff_coverage_pct", "diff_branch_coverage_pct"]
    else:
        # In "branches of changed lines", the lines only say where.
        changed, named = ["diff_branch_coverage_pct"], ["branch_coverage_pct"]
    return changed + (named or ["coverage_pct"]) if "overall" in words else changed


_COVERAGE = Topic(
    " ".join(("coverage", *_MEASURES_BY_WORD)),
    qualifiers="test unit new file singly jointly executable executed exercised",
    synonyms={
        "coverage": ("cov", "covered", "cover", "covers", *_TOOLS),
        "branch": ("branches",),
        "line branch jointly": (
            *("line branch", "lines branches", "line and branch", "lines and branches"),
            *("branch line", "branches lines", "branch and line", "branches and lines"),
        ),
    },
    select=_select,
    priority=10,
    headings="build",
)

MEASURES = (
    Measure("coverage_pct", unit="%", topic=_COVERAGE, check_class="coverage"),
    Measure("branch_coverage_pct", unit="%", topic=_COVERAGE),
    Measure("function_coverage_pct", unit="%", topic=_COVERAGE),
    Measure("statement_coverage_pct", unit="%", topic=_COVERAGE, check_class="coverage"),
    Measure("diff_coverage_pct", unit="%", topic=_COVERAGE),
    Measure("diff_branch_coverage_pct", unit="%", topic=_COVERAGE),
    Measure("lines_total", check_class="coverage"),
    Measure("lines_covered", check_class="coverage"),
)
