"""istanbul's `coverage-final.json`, the one report of its tools that lists each statement."""

from __future__ import annotations

from typing import Any

from validate_core.api import Evidence, ReportFile
from validate_plugins.readers.coverage_builder import CoverageBuilder, FileCoverageBuilder
from validate_plugins.readers.values import json_field, local_path

_NO_OBJECT: dict[str, Any] = {}
_NO_LIST: list[Any] = []


def read(report: ReportFile) -> Evidence:
    builder = CoverageBuilder()
    for name, entry in report.json.items():
        _add(builder.file(local_path(json_field(entry, "path", name))), entry)
    return builder.evidence()


def _add(file: FileCoverageBuilder, entry: object) -> None:
    file.lists_functions = file.lists_branches = True
    statements, functions, branches = (json_field(entry, key, _NO_OBJECT) for key in "sfb")
    for key, span in json_field(entry, "statementMap", _NO_OBJECT).items():
        if line := _first_line(span):
            file.statement(line, json_field(statements, key, 0) > 0, key)
    for key, function in json_field(entry, "fnMap", _NO_OBJECT).items():
        if line := _line_of(function, "decl") or _line_of(function, "loc"):
            name = json_field(function, "name", key)
            file.function(line, json_field(functions, key, 0) > 0, name)
    for key, branch in json_field(entry, "branchMap", _NO_OBJECT).items():
        counts = json_field(branches, key, _NO_LIST)
        if line := _line_of(branch, "loc") or json_field(branch, "line", 0):
            taken = sum(isinstance(count, int) and count > 0 for count in counts)
            file.branches(line, taken, len(counts), key)


def _line_of(item: object, span: str) -> int:
    return _first_line(json_field(item, span, _NO_OBJECT))


def _first_line(span: object) -> int:
    return json_field(json_field(span, "start", _NO_OBJECT), "line", 0)
