"""The measures that the core counts from evidence, and never takes from a tool's summary."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from validate_core.records.evidence import (
    Diagnostic,
    Evidence,
    FileCoverage,
    LineCounts,
    Severity,
    TestCase,
    Value,
)

TEST_MEASURES = ("tests_total", "tests_passed", "tests_failed", "tests_skipped", "tests_flaky")
COVERAGE_PERCENTAGES = (
    "coverage_pct",
    "branch_coverage_pct",
    "diff_coverage_pct",
    "function_coverage_pct",
    "statement_coverage_pct",
    "diff_branch_coverage_pct",
)
COVERAGE_MEASURES = ("lines_total", "lines_covered", *COVERAGE_PERCENTAGES)
LINT_MEASURES = ("findings_total", "lint_errors", "lint_warnings")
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
    """Return the coverage measures. A percentage of nothing is left out."""
    covered = sum(len(file.covered) for file in files)
    total = covered + sum(len(file.missed) for file in files)
    measures: dict[str, Value] = {"lines_total": total, "lines_covered": covered}
    taken, branches = _summed(file.branches for file in files)
    if branches:
        measures |= {"branches_total": branches, "branches_covered": taken}
    for kind in ("", "branch_", "function_", "statement_"):
        ratio = coverage_ratio(name := f"{kind}coverage_pct", files)
        if ratio and ratio[1]:
            measures[name] = 100 * ratio[0] / ratio[1]
    return measures


def count_changed_coverage(files: Sequence[FileCoverage]) -> dict[str, Value]:
    """Return the coverage of the changed lines and of their branches: 100% if there are none."""
    covered, total = _changed_lines(files)
    measures: dict[str, Value] = {"diff_lines_total": total, "diff_lines_covered": covered}
    for name in ("diff_coverage_pct", "diff_branch_coverage_pct"):
        if ratio := coverage_ratio(name, files):
            measures[name] = 100 * ratio[0] / ratio[1] if ratio[1] else 100.0
    return measures


def coverage_ratio(measure: str, files: Sequence[FileCoverage]) -> tuple[int, int, str] | None:
    """Return the part and the whole behind a percentage, and what they count, if they are known."""
    if measure == "coverage_pct":
        noun = "statements" if any(file.blocks for file in files) else "lines"
        return *_totals(map(_coverage_units, files)), noun
    if measure == "statement_coverage_pct":
        units = (_summed([f.statements]) if f.statements else _coverage_units(f) for f in files)
        return *_totals(units), "statements"
    if measure == "branch_coverage_pct":
        return *_summed(file.branches for file in files), "branches"
    if measure == "diff_coverage_pct":
        return *_changed_lines(files), "changed lines"
    if measure == "function_coverage_pct" and all(map(_knows_functions, files)):
        return *_summed(file.functions or () for file in files), "functions"
    if measure == "diff_branch_coverage_pct" and _knows_changed_branches(files):
        return *_summed(map(_changed_branches, files)), "branches"
    return None


def uncovered_lines(measure: str, file: FileCoverage) -> list[int]:
    """Return the lines of `file` that count against a measure of coverage."""
    if measure == "branch_coverage_pct":
        return _short_lines(file.branches)
    if measure == "diff_branch_coverage_pct":
        return _short_lines(_changed_branches(file))
    if measure == "function_coverage_pct":
        return _short_lines(file.functions or ())
    if measure == "statement_coverage_pct" and file.statements:
        return _short_lines(file.statements)
    return sorted(file.changed - file.covered if measure == "diff_coverage_pct" else file.missed)


def _coverage_units(file: FileCoverage) -> tuple[int, int]:
    """Return how many statements ran and how many there are; lines if it has no blocks."""
    if file.blocks:
        ran = sum(statements for _, statements, hit in file.blocks if hit)
        return ran, sum(statements for _, statements, _ in file.blocks)
    return len(file.covered), len(file.covered) + len(file.missed)


def _changed_lines(files: Sequence[FileCoverage]) -> tuple[int, int]:
    return _totals((len(file.changed & file.covered), len(file.changed)) for file in files)


def _changed_branches(file: FileCoverage) -> LineCounts:
    return tuple(each for each in file.branches if each[0] in file.changed_branches)


def _knows_functions(file: FileCoverage) -> bool:
    return file.functions is not None or not (file.covered or file.missed)


def _knows_changed_branches(files: Sequence[FileCoverage]) -> bool:
    """One tool's branches say nothing of a changed file whose own tool measures none."""
    is_measured = any(file.counts_branches for file in files)
    return is_measured and all(file.counts_branches for file in files if file.changed)


def _short_lines(counts: LineCounts) -> list[int]:
    return sorted(line for line, ran, total in counts if ran < total)


def _summed(parts: Iterable[LineCounts]) -> tuple[int, int]:
    return _totals((ran, total) for part in parts for _, ran, total in part)


def _totals(pairs: Iterable[tuple[int, int]]) -> tuple[int, int]:
    parts = wholes = 0
    for part, whole in pairs:
        parts, wholes = parts + part, wholes + whole
    return parts, wholes


def is_label(measure: str) -> bool:
    """Return whether a measure is a number that a command printed: its name is in quotes."""
    return measure.startswith('"')
