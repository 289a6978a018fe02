"""Results cut down to some of their files, for a bar on a folder or on every file."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from validate_core.gates import scopes
from validate_core.gates.measurements import (
    Measurement,
    counted_diagnostics,
    measurements_of,
    reported_values,
)
from validate_core.gates.requirements import Requirement
from validate_core.gates.vocabulary import Vocabulary
from validate_core.records.evidence import Diagnostic, FileCoverage, Sample
from validate_core.records.result import Result


class _Details(NamedTuple):
    coverage: list[FileCoverage]
    diagnostics: list[Diagnostic]
    samples: list[Sample]


def narrowed_measurements(
    measure: str,
    results: Sequence[Result],
    requirement: Requirement,
    vocabulary: Vocabulary,
) -> list[Measurement]:
    """Return the measure's values within the bar's paths, file by file if it asks for that."""
    paths = requirement.paths
    severe, is_mean = requirement.severe_only, requirement.is_about_mean
    each_file = requirement.each_file and not requirement.is_zero
    each_file = (
        each_file and vocabulary.can_be_narrowed(measure) and vocabulary.kind(measure) != "each"
    )
    if not (paths or each_file):
        return measurements_of(measure, results, vocabulary, severe, is_mean)

    def part_of(file: str) -> str | None:
        return (file if each_file else "") if scopes.holds(paths, file) else None

    # A bare number says nothing of any one file.
    if not all(_has_details(measure, result, vocabulary) for result in results):
        return []
    parts: dict[str, list[Result]] = defaultdict(list)
    for result in results:
        for part, cut in _split(measure, result, part_of, vocabulary):
            parts[part].append(cut)
    found = [
        measurement._replace(file=part, scope=scopes.described(paths))
        for part, cut in parts.items()
        for measurement in measurements_of(measure, cut, vocabulary, severe, is_mean)
    ]
    return [each for each in found if each.file] or found


def _has_details(measure: str, result: Result, vocabulary: Vocabulary) -> bool:
    stated = [
        value for part in vocabulary.parts(measure) for value in reported_values(part, result)
    ]
    if vocabulary.kind(measure) == "findings":
        count = sum(len(counted_diagnostics(part, [result])) for part in vocabulary.parts(measure))
        return count == sum(value for value in stated if isinstance(value, int)) and bool(stated)
    return (result.samples if vocabulary.is_sampled(measure) else result.coverage) is not None


def _split(
    measure: str, result: Result, part_of: Callable[[str], str | None], vocabulary: Vocabulary
) -> Iterator[tuple[str, Result]]:
    details: dict[str | None, _Details] = defaultdict(lambda: _Details([], [], []))
    is_findings = vocabulary.kind(measure) == "findings"
    if is_findings or measure.startswith("new_"):
        # Nothing found there is an answer too.
        details[""] = _Details([], [], [])
    if is_findings:
        for found in result.diagnostics or ():
            details[part_of(found.place.path) if found.place else ""].diagnostics.append(found)
    elif vocabulary.is_sampled(measure):
        for sample in (each for each in result.samples or () if each.measure == measure):
            details[part_of(sample.place.path)].samples.append(sample)
    else:
        for file in result.coverage or ():
            details[part_of(file.path)].coverage.append(file)
    for part, (coverage, diagnostics, samples) in details.items():
        if part is not None:
            cut = replace(
                result,
                coverage=tuple(coverage),
                diagnostics=tuple(diagnostics),
                samples=tuple(samples),
            )
            names = vocabulary.parts(measure) if not coverage else ()
            counts = {name: len(counted_diagnostics(name, [cut])) for name in names}
            yield part, replace(cut, measures=counts)
