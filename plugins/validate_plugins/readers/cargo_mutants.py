"""The outcomes.json of cargo-mutants."""

from __future__ import annotations

from typing import Any

from validate_core.api import Evidence, ReportFile, Sample
from validate_plugins.readers import mutants
from validate_plugins.readers.values import json_field, make_location

_DETECTED = ("CaughtMutant", "Timeout")


def read(report: ReportFile) -> Evidence:
    found, untried = [], 0
    # It rewrites the file after each mutant. Older versions have no such key.
    if report.json.get("end_time", "") is None:
        raise ValueError("its run did not finish")
    for outcome in json_field(report.json, "outcomes", list[Any]()):
        summary = json_field(outcome, "summary", "")
        if outcome.get("scenario") == "Baseline" or summary == "Unviable":
            continue
        if summary in (*_DETECTED, "MissedMutant"):
            mutant = _object(_object(outcome, "scenario"), "Mutant")
            found.append(_sample(mutant, is_detected=summary in _DETECTED))
        else:
            untried += 1
    return mutants.evidence(found, untried)


def _sample(mutant: object, *, is_detected: bool) -> Sample:
    line = json_field(_object(_object(mutant, "span"), "start"), "line", 0)
    function = json_field(_object(mutant, "function"), "function_name", "")
    code = json_field(mutant, "replacement", "") or "nothing"
    change = f"changed to {code}" + (f" in {function}" if function else "")
    place = make_location(json_field(mutant, "file", ""), line)
    return mutants.mutant(place, change, "survived", is_detected=is_detected)


def _object(holder: object, key: str) -> dict[str, Any]:
    return json_field(holder, key, dict[str, Any]())
