"""Holds a measure to a requirement: within its paths, file by file, and against the base."""

from __future__ import annotations

import re
from collections.abc import Sequence

from validate_core.gates import scopes
from validate_core.gates.bar_evidence import ResultIndex
from validate_core.gates.comparison import Assessment, compare, of_every_file
from validate_core.gates.limits import Limit
from validate_core.gates.measurements import Measurement, measurements_of
from validate_core.gates.narrowing import narrowed_measurements
from validate_core.gates.relative import names_movement
from validate_core.gates.requirements import Requirement
from validate_core.records.bar import Binding
from validate_core.records.measures import COVERAGE_PERCENTAGES
from validate_core.records.result import Result


def compare_values(
    measure: str,
    results: Sequence[Result],
    requirement: Requirement,
    binding: Binding,
    index: ResultIndex,
) -> list[Assessment]:
    """Return the assessments of the values that `results` have for `measure`."""
    if measure in COVERAGE_PERCENTAGES and not requirement.paths:
        requirement = requirement._replace(paths=binding.paths)
    values = narrowed_measurements(measure, results, requirement, index.vocabulary)
    if results and not values and (requirement.paths or requirement.each_file):
        citation = f"no check gave {measure} for the files{scopes.described(requirement.paths)}"
        return [Assessment("unmeasured", "not measured", citation, tuple(results))]
    if requirement.each_file and "new" in requirement.meaning and measure in COVERAGE_PERCENTAGES:
        values = [each for each in values if any(file.changed for file in each.files)]
        if results and not values:
            return [Assessment("met", "no changed file to cover", results=tuple(results))]
    before: dict[str, Measurement] = {}
    if requirement.clause.is_relative and names_movement(measure):
        limits = tuple(Limit(each.operator, each.quantity) for each in requirement.limits)
        requirement = requirement._replace(clause=requirement.clause._replace(limits=limits))
    elif requirement.clause.is_relative and any(each.amount for each in values):
        before = _base_values(measure, values, requirement, index)
        if not all(_key(each) in before for each in values):
            return [_no_base(measure, results, index)]
    bar = binding.plain or binding.bar
    compared = [
        (value, assessment)
        for value in values
        for assessment in compare(
            value, requirement, bar, index.vocabulary, before.get(_key(value))
        )
    ]
    return of_every_file(compared) if values and values[0].file else [a for _, a in compared]


def _base_values(
    measure: str, values: Sequence[Measurement], requirement: Requirement, index: ResultIndex
) -> dict[str, Measurement]:
    ids = dict.fromkeys(result.check_id for each in values for result in each.results)
    at_base = [index.at_base[name] for name in ids if name in index.at_base]
    # New code is held to what all the code had.
    whole = re.sub(r"^(new|diff)_", "", measure)
    is_answered = len(at_base) == len(ids) and all(each.status != "error" for each in at_base)
    if not (is_answered and measurements_of(whole, at_base, index.vocabulary)):
        return {}
    # Safe: a new file or folder has no value to fall from.
    new = values if requirement.paths or requirement.each_file else ()
    old = narrowed_measurements(whole, at_base, requirement, index.vocabulary)
    return {_key(each): each for each in (*new, *old)}


def _key(value: Measurement) -> str:
    return value.file or value.results[0].check_id


def _no_base(measure: str, results: Sequence[Result], index: ResultIndex) -> Assessment:
    at_base = filter(None, (index.at_base.get(each.check_id) for each in results))
    errors = [f": {each.summary}" for each in at_base if each.status == "error"]
    citation = f"the base gave no {measure} to compare with{''.join(errors[:1])}"
    gap = Assessment("unmeasured", "no value at the base", citation, tuple(results))
    return gap._replace(lacks_base=True)
