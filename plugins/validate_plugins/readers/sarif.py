"""SARIF 2.1.0, and the 1.0.0 that the C# compiler still writes by default."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, Literal

from validate_core.api import Diagnostic, Evidence, Fault, Location, ReportFile
from validate_plugins.readers.values import field, is_absolute, local_path, place, unquoted

_Object = dict[str, Any]
_SEVERITIES: dict[str, Literal["error", "warning", "note"]] = {
    "error": "error",
    "note": "note",
    "none": "note",
    "pass": "note",
}


def read(report: ReportFile) -> Evidence:
    runs = [_Run(run) for run in field(report.json, "runs", [])]
    errors = [fault for run in runs for fault in run.failures()]
    return Evidence(
        diagnostics=tuple(found for run in runs for found in run.diagnostics()),
        errors=tuple(errors) if runs else (Fault("the SARIF report holds no run of any tool"),),
        # Safe: by SARIF's own terms a warning leaves the analysis valid; an error does not.
        notes=tuple(fault for run in runs for fault in run.notifications("warning")),
    )


class _Run:
    def __init__(self, run: _Object) -> None:
        self._run = run
        tool = field(run, "tool", {})
        if "tool" not in run:
            raise ValueError("a run names no `tool`")
        self._driver = field(tool, "driver", tool)
        self._extensions = field(tool, "extensions", [])
        self._name = field(self._driver, "name", "the tool")
        self._invocations = field(run, "invocations", [])
        self._rules = {
            field(rule, "id", ""): rule
            for component in (*self._extensions, self._driver)
            for rule in field(component, "rules", [])
        }
        self._overrides = {
            field(self._rule(field(override, "descriptor", {})), "id", ""): level
            for invocation in self._invocations
            for override in field(invocation, "ruleConfigurationOverrides", [])
            if (level := field(field(override, "configuration", {}), "level", ""))
        }

    def diagnostics(self) -> Iterator[Diagnostic]:
        for result in field(self._run, "results", []):
            if not _is_suppressed(result):
                stated = {"id": field(result, "ruleId", ""), "index": result.get("ruleIndex")}
                reference = stated | field(result, "rule", {})
                rule = self._rule(reference)
                name = field(reference, "id", "") or field(rule, "id", "") or self._name
                severity = _SEVERITIES.get(self._level(result, rule), "warning")
                yield Diagnostic(name, self._message(result, rule), self._place(result), severity)

    def failures(self) -> list[Fault]:
        if said := list(self.notifications("error")):
            return said
        for invocation in self._invocations:
            if not field(invocation, "executionSuccessful", True):
                why = field(invocation, "exitCodeDescription", "its report says that it failed")
                return [Fault(f"{self._name} did not finish: {why}")]
        if self._run.get("results") is None:
            return [Fault(f"{self._name} gave no list of results, so it analysed nothing")]
        if field(field(self._run, "externalPropertyFileReferences", {}), "results", []):
            return [Fault(f"{self._name} keeps its results in other files, which are not read")]
        return []

    def notifications(self, level: str) -> Iterator[Fault]:
        for invocation in self._invocations:
            for key in ("toolConfigurationNotifications", "toolExecutionNotifications"):
                for said in field(invocation, key, []):
                    if field(said, "level", "warning") == level:
                        text = self._message(said, {})
                        text = text or field(field(said, "exception", {}), "message", level)
                        yield Fault(f"{self._name}: {text}", self._place(said))

    def _rule(self, reference: _Object) -> _Object:
        owner = _at(self._extensions, field(field(reference, "toolComponent", {}), "index", -1))
        rules = field(owner or self._driver, "rules", [])
        name = field(reference, "id", "")
        found = _at(rules, field(reference, "index", -1)) or self._rules.get(name)
        return found or self._rules.get(name.rpartition("/")[0]) or {"id": name}

    def _level(self, result: _Object, rule: _Object) -> str:
        if field(result, "kind", "fail") != "fail" or result.get("baselineState") == "absent":
            return "none"
        default = field(field(rule, "defaultConfiguration", {}), "level", "warning")
        return field(result, "level", self._overrides.get(field(rule, "id", ""), default))

    def _message(self, result: _Object, rule: _Object) -> str:
        if isinstance(result.get("message"), str):
            return field(result, "message", "")
        message = field(result, "message", {})
        known = (field(rule, "messageStrings", {}), field(self._driver, "globalMessageStrings", {}))
        templates = [field(strings, field(message, "id", ""), {}) for strings in known]
        for source in (message, *templates, field(rule, "shortDescription", {})):
            if text := field(source, "text", "") or field(source, "markdown", ""):
                return _filled(text, field(message, "arguments", [])).strip()
        return field(message, "id", "") or field(rule, "id", "")

    def _place(self, result: _Object) -> Location | None:
        for location in field(result, "locations", []):
            first_version = field(location, "resultFile", field(location, "analysisTarget", {}))
            physical = field(location, "physicalLocation", first_version)
            if path := self._path(field(physical, "artifactLocation", physical)):
                return place(path, field(physical, "region", {}).get("startLine"))
        return place(self._path(field(result, "analysisTarget", {})))

    def _path(self, artifact: _Object) -> str:
        if "uri" not in artifact:
            listed = _at(field(self._run, "artifacts", []), field(artifact, "index", -1))
            artifact = field(listed, "location", {})
        path = _decoded(field(artifact, "uri", ""))
        bases = field(self._run, "originalUriBaseIds", {})
        seen: set[str] = set()
        while path and not is_absolute(path) and "://" not in path:
            name = field(artifact, "uriBaseId", "")
            if name in seen or name not in bases:
                break
            seen.add(name)
            artifact = field(bases, name, {})
            if base := _decoded(field(artifact, "uri", "")):
                path = f"{base.rstrip('/')}/{path}"
        return path


def _is_suppressed(result: _Object) -> bool:
    statuses = (field(entry, "status", "accepted") for entry in field(result, "suppressions", []))
    return "accepted" in statuses or bool(result.get("suppressionStates"))


def _at(items: list[Any], index: int) -> Any:
    return items[index] if 0 <= index < len(items) else {}


def _decoded(uri: str) -> str:
    return local_path(uri) if uri.startswith("file:") else unquoted(uri)


def _filled(template: str, arguments: list[Any]) -> str:
    def fill(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0][0]
        return str(arguments[int(found[1])]) if int(found[1]) < len(arguments) else found[0]

    return re.sub(r"\{\{|\}\}|\{(\d{1,4})\}", fill, template) if arguments else template
