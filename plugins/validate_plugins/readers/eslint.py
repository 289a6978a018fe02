"""ESLint's `json` and `json-with-metadata` formats."""

from __future__ import annotations

from typing import Any

from validate_core.api import Diagnostic, Evidence, Fault, ReportFile
from validate_plugins.readers.values import json_field, make_location


def read(report: ReportFile) -> Evidence:
    found: list[Diagnostic] = []
    errors: list[Fault] = []
    for file in report.json if isinstance(report.json, list) else report.json["results"]:
        path, messages = json_field(file, "filePath", ""), json_field(file, "messages", [])
        if "messages" not in file:
            raise ValueError(f"the entry of `{path}` has no `messages`")
        found += [_diagnostic(message, path) for message in messages]
        if not messages and (claimed := json_field(file, "errorCount", 0)):
            errors.append(
                Fault(f"ESLint counts {claimed} errors, but lists none", make_location(path))
            )
    return Evidence(diagnostics=tuple(found), errors=tuple(errors))


def _diagnostic(message: Any, path: str) -> Diagnostic:
    fatal = json_field(message, "fatal", False)
    return Diagnostic(
        json_field(message, "ruleId", "parse-error" if fatal else "eslint"),
        json_field(message, "message", ""),
        make_location(path, message.get("line")),
        "warning" if message.get("severity") in (1, "warn", "warning") and not fatal else "error",
    )
