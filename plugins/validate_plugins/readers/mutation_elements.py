"""The JSON of mutation-testing-elements, which each Stryker writes."""

from __future__ import annotations

from typing import Any

from validate_core.api import Evidence, ReportFile
from validate_plugins.readers import mutants
from validate_plugins.readers.values import json_field, make_location

_DETECTED = ("Killed", "Timeout")
_UNDETECTED = {"Survived": "survived", "NoCoverage": "no test ran it"}
#: Stryker's own score leaves these out.
_UNCOUNTED = ("CompileError", "RuntimeError", "Ignored")


def read(report: ReportFile) -> Evidence:
    found, untried = [], 0
    for path, file in json_field(report.json, "files", dict[str, Any]()).items():
        for each in json_field(file, "mutants", list[Any]()):
            status = json_field(each, "status", "")
            if status in _DETECTED or status in _UNDETECTED:
                span = json_field(each, "location", dict[str, Any]())
                line = json_field(json_field(span, "start", dict[str, Any]()), "line", 0)
                place, outcome = make_location(path, line), _UNDETECTED.get(status, "")
                found.append(mutants.mutant(place, _change(each), outcome, is_detected=not outcome))
            elif status not in _UNCOUNTED:
                untried += 1
    return mutants.evidence(found, untried)


def _change(mutant: object) -> str:
    kind, code = json_field(mutant, "mutatorName", ""), json_field(mutant, "replacement", "")
    return f"{kind} changed to {code}" if code else kind
