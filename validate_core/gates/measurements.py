"""A measure's values, gathered from the results of several checks."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from validate_core.gates.quantities import Quantity, read_value, unit_named
from validate_core.gates.vocabulary import BUILD, COUNTS, DERIVED, DIAGNOSTICS
from validate_core.records.check import slug
from validate_core.records.evidence import Diagnostic, FileCoverage, Value, join_coverage
from validate_core.records.measures import (
    COVERAGE_MEASURES,
    count_changed_coverage,
    count_coverage,
)
from validate_core.records.result import Result

_RATIOS = {
    "coverage_pct": ("lines_covered", "lines_total", "lines"),
    "branch_coverage_pct": ("branches_covered", "branches_total", "branches"),
    "diff_coverage_pct": ("diff_lines_covered", "diff_lines_total", "changed lines"),
}


class Measurement(NamedTuple):
    measure: str
    value: Value
    #: The results that it comes from.
    results: tuple[Result, ...]
    #: For a percentage that was counted: the part, the whole, and what they count.
    ratio: tuple[int, int, str] | None = None
    files: tuple[FileCoverage, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()

    @property
    def amount(self) -> tuple[Quantity, str] | None:
        """Its exact number, and the noun after it."""
        if self.ratio and self.ratio[1]:
            return Quantity(Fraction(100 * self.ratio[0], self.ratio[1])), ""
        return read_value(self.value)

    @property
    def unit(self) -> str:
        amount = self.amount
        return (amount[0].unit if amount else "") or self.named_unit

    @property
    def named_unit(self) -> str:
        """The unit that ends its name, as in `duration_s`."""
        *stem, last = slug(self.measure).split("-")
        if self.measure in ("bundle_size", "bundle_gzip_size"):
            return "B"
        ambiguous = last in ("min", "m", "d", "b", "h", "x", "us") or stem[-1:] == ["per"]
        return unit_named(last) if stem and not ambiguous else ""


def reported_values(measure: str, result: Result) -> list[Value]:
    """The values that `result` has under this name, however it is spelt."""
    spellings = _by_slug(tuple(result.measures)).get(slug(measure), ())
    return [result.measures[name] for name in spellings]


@functools.lru_cache(maxsize=1024)
def _by_slug(names: tuple[str, ...]) -> dict[str, list[str]]:
    spellings: dict[str, list[str]] = {}
    for name in names:
        spellings.setdefault(slug(name), []).append(name)
    return spellings


def reports_measure(measure: str, result: Result) -> bool:
    if measure in COVERAGE_MEASURES and result.coverage is not None:
        return True
    return any(reported_values(name, result) for name in (measure, *DERIVED.get(measure, ())))


def measurements_of(
    measure: str, results: Sequence[Result], severe: bool = False
) -> list[Measurement]:
    """Counts are added and coverage is joined; any other value stands by itself."""
    if measure in COVERAGE_MEASURES:
        return _coverage(measure, results)
    if measure == "tests_passed_pct":
        return _pass_rate(results)
    each = [
        Measurement(measure, value, (result,))
        for result in results
        for name in DERIVED.get(measure, (measure,))
        for value in reported_values(name, result)
    ]
    if measure == "duration_s" and not each:
        return [Measurement(measure, result.duration_s, (result,)) for result in results]
    return _added(each, severe) if measure in COUNTS - {BUILD} else each


def _count(measurement: Measurement) -> int | None:
    amount = measurement.amount
    if amount is None or amount[0].unit or amount[0].number < 0 or amount[0].number % 1:
        return None
    return int(amount[0].number)


def _added(each: Sequence[Measurement], severe: bool = False) -> list[Measurement]:
    if invalid := [
        one._replace(value=f"{one.value} (no count)") for one in each if _count(one) is None
    ]:
        return invalid
    if not each:
        return []
    measure = each[0].measure
    results = tuple({one.results[0].check_id: one.results[0] for one in each}.values())
    total = sum(_count(one) or 0 for one in each)
    found = [item for result in results for item in _diagnostics(measure, result)]
    if severe and len(found) == total:
        found = [item for item in found if item.severity == "error"]
        total = len(found)
    return [Measurement(measure, total, results, diagnostics=tuple(found))]


def _diagnostics(measure: str, result: Result) -> list[Diagnostic]:
    if measure not in DIAGNOSTICS:
        return []
    severities = {
        "lint_errors": ("error",),
        "lint_warnings": ("warning",),
        "findings_total": ("error", "warning", "note"),
    }.get(measure.removeprefix("new_"), ("error", "warning"))
    return [
        item
        for item in result.diagnostics or ()
        if item.severity in severities and (item.new or not measure.startswith("new_"))
    ]


def _pass_rate(results: Sequence[Result]) -> list[Measurement]:
    passed, failed = (
        measurements_of("tests_passed", results),
        measurements_of("tests_failed", results),
    )
    counts = [_count(one) for one in passed + failed]
    if not (passed and failed) or None in counts or not (ran := sum(filter(None, counts))):
        return []
    part = counts[0] or 0
    ratio = (part, ran, "tests")
    return [Measurement("tests_passed_pct", 100 * part / ran, passed[0].results, ratio)]


def _coverage(measure: str, results: Sequence[Result]) -> list[Measurement]:
    detailed = tuple(result for result in results if result.coverage is not None)
    only_stated = [
        Measurement(measure, value, (result,))
        for result in results
        if result.coverage is None
        for value in reported_values(measure, result)
    ]
    files = join_coverage(result.coverage or () for result in detailed)
    counts = count_coverage(files) | count_changed_coverage(files)
    if not files or measure not in counts:
        joined = [
            Measurement(measure, value, (result,))
            for result in detailed
            for value in reported_values(measure, result)
        ]
    else:
        ratio = _ratio(measure, files, counts)
        joined = [Measurement(measure, counts[measure], detailed, ratio, files)]
    return joined + only_stated if measure in _RATIOS else _added(joined + only_stated)


def _ratio(
    measure: str, files: Sequence[FileCoverage], counts: dict[str, Value]
) -> tuple[int, int, str] | None:
    if measure not in _RATIOS:
        return None
    if measure == "coverage_pct" and any(file.blocks for file in files):
        blocks = [block for file in files for block in file.blocks]
        lines = [file for file in files if not file.blocks]
        ran = sum(size for _, size, hit in blocks if hit) + sum(len(f.covered) for f in lines)
        missed = sum(size for _, size, hit in blocks if not hit) + sum(len(f.missed) for f in lines)
        return ran, ran + missed, "statements"
    part, whole, noun = _RATIOS[measure]
    return int(counts[part]), int(counts[whole]), noun
