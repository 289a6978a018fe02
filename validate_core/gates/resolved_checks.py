"""Assesses a check that stands for a row's own command or tool."""

from __future__ import annotations

from collections.abc import Sequence

from validate_core.gates import scopes
from validate_core.gates.comparison import Assessment, bullet_list, compare, diagnostic_line
from validate_core.gates.measurements import Measurement
from validate_core.gates.requirements import Requirement, counts_some
from validate_core.gates.vocabulary import Vocabulary
from validate_core.records.bar import Binding
from validate_core.records.result import Result


def assess_success(result: Result) -> Assessment:
    """The command must succeed as a person would see it do, whatever the base had."""
    name = result.check_id
    if not (result.exit or _has_broken(result)):
        return Assessment("met", f"{name} passed", results=(result,))
    found = [each for each in result.diagnostics or () if each.severity != "note"]
    found = sorted(found or result.diagnostics or (), key=lambda each: not each.new)
    why = result.summary if result.status == "fail" else f"exit {result.exit}, {result.summary}"
    places = [*map(diagnostic_line, found), *(f"at {f.place}" for f in result.faults if f.place)]
    citation = f"check `{name}` failed: {why}{bullet_list(places)}"
    return Assessment("failed", f"{name} failed", citation, (result,))


def assess_run(result: Result) -> Assessment:
    """Its number decides, but a run that broke gives none that counts."""
    if _has_broken(result):
        return assess_success(result)
    return Assessment("met", f"{result.check_id} ran", results=(result,))


def _has_broken(result: Result) -> bool:
    # Safe: what went unchecked has a finding of its own, which blocks until it is accepted.
    has_fault = any(fault.kind != "unchecked" for fault in result.faults)
    return has_fault or any(test.failed for test in result.tests or ())


def assess_findings(
    results: Sequence[Result], requirement: Requirement, binding: Binding, vocabulary: Vocabulary
) -> list[Assessment]:
    """Hold all that some tools found to a limit, although they count it under no measure."""
    is_new, is_severe = counts_some(requirement, vocabulary)
    severities = ("error",) if is_severe else ("error", "warning")
    found = [each for result in results for each in result.diagnostics or ()]
    found = [each for each in found if each.severity in severities and (each.new or not is_new)]
    found = [d for d in found if not d.place or scopes.holds(requirement.paths, d.place.path)]
    name = "new_findings_total" if is_new else "findings_total"
    count = Measurement(name, len(found), tuple(results), diagnostics=tuple(found))
    count = count._replace(definition=vocabulary.measures.get(name))
    return compare(count, requirement, binding.bar, vocabulary)
