"""A measure's values, gathered from the results of several checks."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from validate_core.gates.quantities import Quantity, read_value, unit_named
from validate_core.gates.vocabulary import Vocabulary
from validate_core.host.measures import Measure
from validate_core.records.check import slug
from validate_core.records.evidence import Diagnostic, FileCoverage, Sample, Value, join_coverage
from validate_core.records.measures import (
    BUILD_FAILURES,
    COVERAGE_MEASURES,
    COVERAGE_PERCENTAGES,
    count_changed_coverage,
    count_coverage,
    counted_severities,
    coverage_ratio,
    is_label,
)
from validate_core.records.result import Result
from validate_core.records.samples import share, worst


class Measurement(NamedTuple):
    """One value of a measure, with the details that a citation lists."""

    measure: str
    value: Value
    #: The results that it comes from.
    results: tuple[Result, ...]
    #: For a percentage that was counted: the part, the whole, and what they count.
    ratio: tuple[int, int, str] | None = None
    files: tuple[FileCoverage, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    #: None for a measure that is not registered.
    definition: Measure | None = None
    samples: tuple[Sample, ...] = ()
    #: Where it is for a part of the product: the words for that, and the file if it is for one.
    scope: str = ""
    file: str = ""

    @property
    def kind(self) -> str:
        return self.definition.kind if self.definition else "value"

    @property
    def amount(self) -> tuple[Quantity, str] | None:
        """Return its exact number, and the noun after it."""
        if self.ratio and self.ratio[1]:
            return Quantity(Fraction(100 * self.ratio[0], self.ratio[1])), ""
        return read_value(self.value)

    @property
    def unit(self) -> str:
        amount = self.amount
        return (amount[0].unit if amount else "") or self.named_unit

    @property
    def named_unit(self) -> str:
        """Return the unit that it is registered with, or else the one that ends its name."""
        if self.definition and self.definition.unit:
            return self.definition.unit
        *stem, last = slug(self.measure).split("-")
        ambiguous = last in ("min", "m", "d", "b", "h", "x", "us") or stem[-1:] == ["per"]
        return unit_named(last) if stem and not ambiguous else ""


def reported_values(measure: str, result: Result) -> list[Value]:
    """Return the values that `result` has under this name, however it is spelt."""
    if is_label(measure):
        return [result.measures[measure]] if measure in result.measures else []
    spellings = _by_slug(tuple(result.measures)).get(slug(measure), ())
    return [result.measures[name] for name in spellings]


@functools.lru_cache(maxsize=1024)
def _by_slug(names: tuple[str, ...]) -> dict[str, list[str]]:
    spellings: dict[str, list[str]] = {}
    for name in names:
        if not is_label(name):
            spellings.setdefault(slug(name), []).append(name)
    return spellings


def reports_measure(measure: str, result: Result, vocabulary: Vocabulary) -> bool:
    """Return whether `result` has a value for `measure`, or for one of its parts."""
    if measure in COVERAGE_MEASURES and result.coverage is not None:
        return True
    return any(reported_values(name, result) for name in (measure, *vocabulary.parts(measure)))


def measurements_of(
    measure: str,
    results: Sequence[Result],
    vocabulary: Vocabulary,
    severe: bool = False,
    is_mean: bool = False,
) -> list[Measurement]:
    """Return a measure's values. Counts are added, coverage is joined, and others stay apart."""
    if measure in COVERAGE_MEASURES:
        found = _coverage(measure, results)
    elif vocabulary.is_sampled(measure):
        found = _sampled(vocabulary.measures[measure], results, is_mean)
    elif measure == "tests_passed_pct":
        found = _pass_rate(results, vocabulary)
    else:
        found = _reported(measure, vocabulary.parts(measure), results)
        if measure == "duration_s" and not found:
            found = [Measurement(measure, result.duration_s, (result,)) for result in results]
        if vocabulary.is_count(measure) and measure != BUILD_FAILURES:
            found = _added(found, vocabulary.kind(measure) == "findings", severe)
    if not vocabulary.is_sampled(measure):
        found = [each._replace(samples=_samples(measure, each.results)) for each in found]
    definition = vocabulary.measures.get(measure)
    return [each._replace(definition=definition) for each in found]


def _reported(measure: str, names: Sequence[str], results: Sequence[Result]) -> list[Measurement]:
    """Return a measurement of `measure` for each value that is reported under one of `names`."""
    found = []
    for result in results:
        for name in names:
            found += [Measurement(measure, v, (result,)) for v in reported_values(name, result)]
    return found


def _samples(measure: str, results: Sequence[Result]) -> tuple[Sample, ...]:
    return tuple(s for result in results for s in result.samples or () if s.measure == measure)


def _sampled(measure: Measure, results: Sequence[Result], is_mean: bool) -> list[Measurement]:
    """Return each check's worst value, mean or share, with the samples behind it."""
    found = []
    for result in results:
        stated = _reported(measure.name, (measure.name,), [result])
        samples = _samples(measure.name, [result])
        if result.samples is None or not stated:
            found += [] if is_mean else stated
            continue
        value = (share if measure.kind == "share" else worst)(samples, measure.direction)
        if is_mean and samples and measure.kind == "each":
            value = sum(each.value for each in samples) / len(samples)
        found.append(Measurement(measure.name, value, (result,), samples=samples))
    return found


def _count(measurement: Measurement) -> int | None:
    amount = measurement.amount
    if amount is None or amount[0].unit or amount[0].number < 0 or amount[0].number % 1:
        return None
    return int(amount[0].number)


def _added(
    measurements: Sequence[Measurement], is_findings: bool = False, severe: bool = False
) -> list[Measurement]:
    """Return the sum of some counts, or else those among them that are no count."""
    if invalid := [each for each in measurements if _count(each) is None]:
        return [each._replace(value=f"{each.value} (no count)") for each in invalid]
    if not measurements:
        return []
    measure = measurements[0].measure
    results = tuple({each.results[0].check_id: each.results[0] for each in measurements}.values())
    total = sum(_count(each) or 0 for each in measurements)
    found = counted_diagnostics(measure, results) if is_findings else []
    if severe and len(found) == total:
        found = [item for item in found if item.severity == "error"]
        total = len(found)
    return [Measurement(measure, total, results, diagnostics=tuple(found))]


def counted_diagnostics(measure: str, results: Sequence[Result]) -> list[Diagnostic]:
    """Return the diagnostics that a count of findings includes."""
    severities = counted_severities(measure.removeprefix("new_"))
    found = [item for result in results for item in result.diagnostics or ()]
    if measure.startswith("new_"):
        found = [item for item in found if item.new]
    return [item for item in found if item.severity in severities]


def _pass_rate(results: Sequence[Result], vocabulary: Vocabulary) -> list[Measurement]:
    passed = measurements_of("tests_passed", results, vocabulary)
    failed = measurements_of("tests_failed", results, vocabulary)
    counts = [_count(each) for each in passed + failed]
    ran = sum(filter(None, counts))
    if not (passed and failed and ran) or None in counts:
        return []
    part = counts[0] or 0
    ratio = (part, ran, "tests")
    return [Measurement("tests_passed_pct", 100 * part / ran, passed[0].results, ratio)]


def _coverage(measure: str, results: Sequence[Result]) -> list[Measurement]:
    """Return the joined coverage of the results that have lines, and the values of the others."""
    detailed = tuple(result for result in results if result.coverage is not None)
    files = join_coverage(result.coverage or () for result in detailed)
    counts = count_coverage(files) | count_changed_coverage(files)
    if files and measure in counts:
        ratio = coverage_ratio(measure, files)
        found = [Measurement(measure, counts[measure], detailed, ratio, files)]
    else:
        found = _reported(measure, (measure,), detailed)
    found += _reported(measure, (measure,), [each for each in results if each.coverage is None])
    return found if measure in COVERAGE_PERCENTAGES else _added(found)
