"""Compares one measured value with one requirement, and writes the citation."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

from validate_core.gates.base_limits import absolute_limit
from validate_core.gates.limits import Limit
from validate_core.gates.measurements import Measurement
from validate_core.gates.patterns import words_of
from validate_core.gates.quantities import converted, decimal_text, shown_beside, with_unit
from validate_core.gates.requirements import Requirement
from validate_core.gates.vocabulary import Vocabulary
from validate_core.records.bar import Bar, Reading, Threshold
from validate_core.records.evidence import Diagnostic
from validate_core.records.measures import uncovered_lines
from validate_core.records.result import Result

_SHOWN = 10
#: "no (3 pages)" says no; "no leaks" doesn't.
_FAILING = re.compile(r"\W*(no(?! \w)|not|false|fail(s|ed|ing|ure)?|error)\b", re.IGNORECASE)
_EMPTY = ((), ("n", "a"), ("nan",), ("null",), ("unknown",), ("undefined",), ("skipped",), ("tbd",))


class Assessment(NamedTuple):
    """What one piece of evidence says of a bar."""

    status: Literal["met", "failed", "unmeasured"]
    #: A few words for a table.
    measured: str
    #: Why it is not met. Its first line stands alone.
    citation: str = ""
    results: tuple[Result, ...] = ()
    reading: Reading | None = None
    #: The value is too high, not too low.
    above: bool = False
    #: Evidence is missing that more configuration would give.
    needs_binding: bool = False
    #: It is about words that no measure answers, so a person may.
    for_person: bool = False
    #: The ids of the named tests that did not pass.
    unproven_tests: tuple[str, ...] = ()
    #: Only the base stands in the way, so a person may accept it.
    lacks_base: bool = False


def compare(
    measurement: Measurement,
    requirement: Requirement,
    bar: Bar,
    vocabulary: Vocabulary,
    before: Measurement | None = None,
) -> list[Assessment]:
    """Return an assessment of `measurement` for each limit. `before` is the base's value."""
    if requirement.clause.problem:
        return [
            Assessment("unmeasured", "ambiguous", requirement.clause.problem, measurement.results)
        ]
    if not requirement.limits or (requirement.is_sentence and not measurement.amount):
        return [assess_yes_or_no(measurement)]
    return [
        _compare_with_base(measurement, before, limit, bar, vocabulary)
        if limit.from_base and before
        else _compare_with_limit(measurement, limit, bar, vocabulary)
        for limit in requirement.limits
    ]


def of_every_file(files: Sequence[tuple[Measurement, Assessment]]) -> list[Assessment]:
    """Return one assessment for a bar that each file must meet."""
    missed = [(value, each) for value, each in files if each.status == "failed"]
    others = [each for _, each in files if each.status == "unmeasured"]
    if not missed:
        return others[:1] or [files[0][1]._replace(measured=f"met in {len(files)} files")]
    value, first = missed[0]
    measured = f"{len(missed)} of {len(files)} files miss it"
    lines = []
    for value, each in missed:
        line = min((n for f in value.files for n in uncovered_lines(value.measure, f)), default=1)
        lines.append(f"{value.file}:{line}: {each.measured}")
    citation = f"{value.measure}{value.scope} is for every file, and {measured}{bullet_list(lines)}"
    return [first._replace(measured=measured, citation=citation)]


def diagnostic_line(item: Diagnostic) -> str:
    headline = item.message.strip().partition("\n")[0]
    return f"{item.place}: {item.rule} {headline}" if item.place else f"{item.rule} {headline}"


def assess_yes_or_no(measurement: Measurement) -> Assessment:
    """Assess a target with no number. Any value meets it but one that says no."""
    measure, value, results = measurement[:3]
    words = words_of(str(value))
    if words in _EMPTY:
        return Assessment(
            "unmeasured", "no value", f'{measure} is "{value}", which is no value', results
        )
    met = not _FAILING.match(str(value))
    if measurement.kind == "status":
        met = words in (("ok",), ("pass",), ("passed",))
    citation = f'{measure} is "{value}"'
    return Assessment(
        "met" if met else "failed", str(value), citation, results, Reading(measure, value, met)
    )


def bullet_list(lines: Sequence[str]) -> str:
    """Return the first few of `lines`, to follow a headline."""
    more = [f"and {len(lines) - _SHOWN} more"] if len(lines) > _SHOWN else []
    return "".join(f"\n  {line}" for line in (*lines[:_SHOWN], *more))


def _compare_with_base(
    measurement: Measurement, before: Measurement, limit: Limit, bar: Bar, vocabulary: Vocabulary
) -> Assessment:
    absolute = absolute_limit(limit, before)
    if isinstance(absolute, str) or not before.amount:
        citation = f"{measurement.measure} can't be compared with the base: {absolute}"
        return Assessment("unmeasured", str(measurement.value), citation, measurement.results)
    was = with_unit(decimal_text(before.amount[0].number, 3), before.unit)
    asked = f"{limit}; at the base it is {was}"
    found = _compare_with_limit(measurement, absolute, bar, vocabulary, asked)
    return found._replace(measured=f"{found.measured}; base {was}")


def _compare_with_limit(
    measurement: Measurement, limit: Limit, bar: Bar, vocabulary: Vocabulary, asked: str = ""
) -> Assessment:
    measure, results = measurement.measure, measurement.results
    number = _in_unit_of(limit, measurement, bar, vocabulary)
    if isinstance(number, str):
        citation = f'{measure} is "{measurement.value}", {number}'
        return Assessment("unmeasured", str(measurement.value), citation, results)
    bound, unit = limit.quantity
    met = limit.allows(number)
    measured = with_unit(shown_beside(number, bound), unit or measurement.named_unit)
    if measurement.ratio:
        part, whole, noun = measurement.ratio
        measured = f"{measured} ({part} of {whole} {noun})" if whole else f"no {noun} to cover"
    citation = f"{measure}{measurement.scope} is {measured}, and must be {asked or limit}"
    if not met:
        places = [*_samples_against(measurement, limit), *_places(measurement)]
        citation += _shortfall(measurement, limit) + bullet_list(places)
    value = int(number) if number.denominator == 1 else float(number)
    reading = Reading(measure, value, met, Threshold(limit.operator, float(bound), unit, measure))
    above = number > bound or (number == bound and limit.operator == "<")
    return Assessment("met" if met else "failed", measured, citation, results, reading, above)


def _in_unit_of(
    limit: Limit, measurement: Measurement, bar: Bar, vocabulary: Vocabulary
) -> Fraction | str:
    """Return the measured number, or the end of a sentence on why it can't be compared."""
    if not (amount := measurement.amount):
        return "which is not a number"
    quantity, noun = amount
    bound, unit = limit.quantity
    named_unit = measurement.named_unit
    disagree = f"whose unit doesn't agree with that of {limit}"
    if noun:
        row_words = vocabulary.canonical(words_of(f"{bar.title} {bar.text}"))
        if unit or not vocabulary.canonical([noun.lower()]) <= row_words:
            return disagree
    if measurement.definition and (named_unit == "%" or measurement.kind == "score"):
        if not 0 <= quantity.number <= 100:
            return "which is not between 0 and 100"
        if not unit and 0 < bound <= 1:
            return f"and {limit} is ambiguous: write it as a percentage"
    if measurement.kind in ("count", "findings") and unit and bound:
        return disagree
    if not unit and not bound:
        return quantity.number
    unit = unit or named_unit or ("%" if quantity.unit == "%" and bound > 1 else "")
    number = converted(quantity._replace(unit=quantity.unit or named_unit), unit)
    return disagree if number is None else number


def _shortfall(measurement: Measurement, limit: Limit) -> str:
    """Return how many more lines or tests would reach a floor, to end a citation."""
    if not measurement.ratio or limit.operator not in (">", ">="):
        return ""
    part, whole, noun = measurement.ratio
    needed = limit.quantity.number * whole / 100
    enough = math.floor(needed) + 1 if limit.operator == ">" else math.ceil(needed)
    if enough > whole:
        return ""
    if enough - part == 1:
        noun = noun.removesuffix("es" if noun == "branches" else "s")
    return f": {enough - part} more {noun} must {'pass' if 'test' in noun else 'be covered'}"


def _samples_against(measurement: Measurement, limit: Limit) -> Iterator[str]:
    """Yield a line for each place that misses the limit, or adds to the share that does."""
    is_ceiling = limit.operator[0] != ">"
    for each in sorted(measurement.samples, key=lambda one: one.value * (-1 if is_ceiling else 1)):
        value = Fraction(str(each.value))
        if measurement.kind == "each" and not limit.allows(value):
            yield f"{each.place}: {each.name or measurement.measure} has {decimal_text(value, 2)}"
        elif measurement.kind == "share" and (
            each.value if is_ceiling else each.value < each.whole
        ):
            yield f"{each.place}: {each.name}".rstrip(": ")


def _places(measurement: Measurement) -> Iterator[str]:
    """Yield a line for each diagnostic, uncovered file or test that counts against the bar."""
    yield from map(diagnostic_line, sorted(measurement.diagnostics, key=lambda each: not each.new))
    gaps = [(uncovered_lines(measurement.measure, file), file) for file in measurement.files]
    # The change's own files come first: they are the author's to fix.
    gaps.sort(key=lambda gap: (not gap[1].changed, -len(gap[0]), gap[1].path))
    for lines, file in gaps:
        if lines:
            yield f"{file.path}:{lines[0]}: not covered: {_ranges(lines)}"
    for test in (test for result in measurement.results for test in result.tests or ()):
        counted = {
            "tests_failed": test.failed,
            "tests_passed_pct": test.failed,
            "tests_skipped": test.outcome in ("skipped", "expected-failure"),
            "tests_flaky": test.flaky,
        }
        if counted.get(measurement.measure):
            yield f"{test.place}: {test.id}" if test.place else test.id


def _ranges(lines: Sequence[int]) -> str:
    runs: list[list[int]] = []
    for line in lines:
        if runs and runs[-1][1] == line - 1:
            runs[-1][1] = line
        else:
            runs.append([line, line])
    texts = [str(first) if first == last else f"{first}-{last}" for first, last in runs[:20]]
    if len(runs) > 20:
        texts.append("…")
    return ("line " if len(lines) == 1 else "lines ") + ", ".join(texts)
