"""The measures that the core counts from evidence, and never takes from a tool's summary."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from validate_core.records.evidence import (
    Diagnostic,
    Evidence,
    FileCoverage,
    Severity,
    TestCase,
    Value,
)

TEST_MEASURES = ("tests_total", "tests_passed", "tests_failed", "tests_skipped", "tests_flaky")
COVERAGE_MEASURES = (
    "lines_total",
    "lines_covered",
    "coverage_pct",
    "branch_coverage_pct",
    "diff_coverage_pct",
)
LINT_MEASURES = ("findings_total", "lint_errors", "lint_warnings")
COVERAGE_PERCENTAGES = ("coverage_pct", "branch_coverage_pct", "diff_coverage_pct")
_RATIOS = {
    "branch_coverage_pct": ("branches_covered", "branches_total", "branches"),
    "diff_coverage_pct": ("diff_lines_covered", "diff_lines_total", "changed lines"),
}
#: It is answered by the exit code of the checks of class `build`.
BUILD_FAILURES = "build_failures"
#: What a run of a bar's own command takes.
COMMAND_TIME = "command_time_s"
PEAK_MEMORY = "peak_memory"
_SEVERITIES: dict[str, tuple[Severity, ...]] = {
    "findings_total": ("error", "warning", "note"),
    "lint_errors": ("error",),
    "lint_warnings": ("warning",),
}


def measures_of(evidence: Evidence, counts: Sequence[str] = ()) -> dict[str, Value]:
    """Return the measures of `evidence`, with the counts of findings that `counts` names.

    A counted value replaces one that the evidence only states.
    """
    measures = dict(evidence.measures)
    if evidence.tests is not None:
        measures |= count_tests(evidence.tests)
    if evidence.coverage is not None:
        measures |= count_coverage(evidence.coverage)
    if evidence.diagnostics is not None:
        measures |= count_diagnostics(evidence.diagnostics, counts)
    return measures


def count_tests(tests: Sequence[TestCase]) -> dict[str, Value]:
    outcomes = Counter(test.outcome for test in tests)
    return {
        "tests_total": len(tests),
        "tests_passed": outcomes["passed"],
        "tests_failed": outcomes["failed"] + outcomes["error"],
        "tests_skipped": outcomes["skipped"] + outcomes["expected-failure"],
        "tests_flaky": sum(test.flaky for test in tests),
    }


def count_diagnostics(found: Sequence[Diagnostic], counts: Sequence[str]) -> dict[str, Value]:
    """Return `findings_total`, and each count of findings that `counts` names."""
    severities = Counter(diagnostic.severity for diagnostic in found)
    return {
        name: sum(severities[severity] for severity in counted_severities(name))
        for name in ("findings_total", *counts)
    }


def counted_severities(measure: str) -> tuple[Severity, ...]:
    """Return the severities of the diagnostics that a count of findings includes."""
    return _SEVERITIES.get(measure, ("error", "warning"))


def count_coverage(files: Sequence[FileCoverage]) -> dict[str, Value]:
    """Return the coverage measures. A percentage of zero lines or branches is left out."""
    covered = sum(len(file.covered) for file in files)
    total = covered + sum(len(file.missed) for file in files)
    measures: dict[str, Value] = {"lines_total": total, "lines_covered": covered}
    units = [_coverage_units(file) for file in files]
    if all_units := sum(total for _, total in units):
        measures["coverage_pct"] = 100 * sum(ran for ran, _ in units) / all_units
    branches = [branch for file in files for branch in file.branches]
    if all_branches := sum(total for _, _, total in branches):
        taken = sum(taken for _, taken, _ in branches)
        measures |= {"branches_total": all_branches, "branches_covered": taken}
        measures["branch_coverage_pct"] = 100 * taken / all_branches
    return measures


def count_changed_coverage(files: Sequence[FileCoverage]) -> dict[str, Value]:
    """Return the coverage of the changed lines, which is 100% if none is executable."""
    total = sum(len(file.changed) for file in files)
    covered = sum(len(file.changed & file.covered) for file in files)
    return {
        "diff_lines_total": total,
        "diff_lines_covered": covered,
        "diff_coverage_pct": 100 * covered / total if total else 100.0,
    }


def coverage_ratio(measure: str, files: Sequence[FileCoverage]) -> tuple[int, int, str] | None:
    """Return the part and the whole behind a percentage, and what they count."""
    if measure == "coverage_pct":
        units = [_coverage_units(file) for file in files]
        noun = "statements" if any(file.blocks for file in files) else "lines"
        return sum(ran for ran, _ in units), sum(total for _, total in units), noun
    if measure not in _RATIOS:
        return None
    counts = count_coverage(files) | count_changed_coverage(files)
    part, whole, noun = _RATIOS[measure]
    return int(counts[part]), int(counts[whole]), noun


def uncovered_lines(measure: str, file: FileCoverage) -> list[int]:
    """Return the lines of `file` that count against a measure of coverage."""
    if measure == "branch_coverage_pct":
        return sorted(line for line, taken, total in file.branches if taken < total)
    return sorted(file.changed - file.covered if measure == "diff_coverage_pct" else file.missed)


def _coverage_units(file: FileCoverage) -> tuple[int, int]:
    """Return how many statements ran and how many there are; lines if it has no blocks."""
    if file.blocks:
        ran = sum(statements for _, statements, hit in file.blocks if hit)
        return ran, sum(statements for _, statements, _ in file.blocks)
    return len(file.covered), len(file.covered) + len(file.missed)
