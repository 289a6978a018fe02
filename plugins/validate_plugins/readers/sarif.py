"""SARIF 2.1.0, and the 1.0.0 that the C# compiler still writes by default."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, Literal

from validate_core.api import Diagnostic, Evidence, Fault, Location, ReportFile
from validate_plugins.readers.values import (
    is_absolute,
    json_field,
    local_path,
    make_location,
    unquote_url,
)

_Object = dict[str, Any]
_SEVERITIES: dict[str, Literal["error", "warning", "note"]] = {
    "error": "error",
    "note": "note",
    "none": "note",
    "pass": "note",
}


def read(report: ReportFile) -> Evidence:
    runs = [_SarifRun(run) for run in json_field(report.json, "runs", [])]
    errors = [fault for run in runs for fault in run.errors()]
    return Evidence(
        diagnostics=tuple(found for run in runs for found in run.diagnostics()),
        errors=tuple(errors) if runs else (Fault("the SARIF report holds no run of any tool"),),
        # Safe: by SARIF's own terms a warning leaves the analysis valid; an error does not.
        notes=tuple(fault for run in runs for fault in run.notifications("warning")),
    )


class _SarifRun:
    def __init__(self, run: _Object) -> None:
        self._run = run
        tool = json_field(run, "tool", {})
        if "tool" not in run:
            raise ValueError("a run names no `tool`")
        self._driver = json_field(tool, "driver", tool)
        self._extensions = json_field(tool, "extensions", [])
        self._name = json_field(self._driver, "name", "the tool")
        self._invocations = json_field(run, "invocations", [])
        self._rules: dict[str, _Object] = {}
        for component in (*self._extensions, self._driver):
            for rule in json_field(component, "rules", []):
                self._rules[json_field(rule, "id", "")] = rule
        #: The level that this run's configuration gives to a rule, by the rule's id.
        self._overrides: dict[str, str] = {}
        for invocation in self._invocations:
            for override in json_field(invocation, "ruleConfigurationOverrides", []):
                if level := json_field(json_field(override, "configuration", {}), "level", ""):
                    rule = self._rule(json_field(override, "descriptor", {}))
                    self._overrides[json_field(rule, "id", "")] = level

    def diagnostics(self) -> Iterator[Diagnostic]:
        for result in json_field(self._run, "results", []):
            if not _is_suppressed(result):
                stated = {"id": json_field(result, "ruleId", ""), "index": result.get("ruleIndex")}
                reference = stated | json_field(result, "rule", {})
                rule = self._rule(reference)
                name = json_field(reference, "id", "") or json_field(rule, "id", "") or self._name
                severity = _SEVERITIES.get(self._level(result, rule), "warning")
                yield Diagnostic(name, self._message(result, rule), self._place(result), severity)

    def errors(self) -> list[Fault]:
        if reported := list(self.notifications("error")):
            return reported
        for invocation in self._invocations:
            if not json_field(invocation, "executionSuccessful", True):
                why = json_field(
                    invocation, "exitCodeDescription", "its report says that it failed"
                )
                return [Fault(f"{self._name} did not finish: {why}")]
        if self._run.get("results") is None:
            return [Fault(f"{self._name} gave no list of results, so it analysed nothing")]
        if json_field(json_field(self._run, "externalPropertyFileReferences", {}), "results", []):
            return [Fault(f"{self._name} keeps its results in other files, which are not read")]
        return []

    def notifications(self, level: str) -> Iterator[Fault]:
        for invocation in self._invocations:
            for key in ("toolConfigurationNotifications", "toolExecutionNotifications"):
                for notification in json_field(invocation, key, []):
                    if json_field(notification, "level", "warning") == level:
                        text = self._message(notification, {})
                        text = text or json_field(
                            json_field(notification, "exception", {}), "message", level
                        )
                        yield Fault(f"{self._name}: {text}", self._place(notification))

    def _rule(self, reference: _Object) -> _Object:
        owner = _at(
            self._extensions, json_field(json_field(reference, "toolComponent", {}), "index", -1)
        )
        rules = json_field(owner or self._driver, "rules", [])
        name = json_field(reference, "id", "")
        found = _at(rules, json_field(reference, "index", -1)) or self._rules.get(name)
        return found or self._rules.get(name.rpartition("/")[0]) or {"id": name}

    def _level(self, result: _Object, rule: _Object) -> str:
        if json_field(result, "kind", "fail") != "fail" or result.get("baselineState") == "absent":
            return "none"
        default = json_field(json_field(rule, "defaultConfiguration", {}), "level", "warning")
        return json_field(result, "level", self._overrides.get(json_field(rule, "id", ""), default))

    def _message(self, result: _Object, rule: _Object) -> str:
        if isinstance(result.get("message"), str):
            return json_field(result, "message", "")
        message = json_field(result, "message", {})
        known = (
            json_field(rule, "messageStrings", {}),
            json_field(self._driver, "globalMessageStrings", {}),
        )
        templates = [json_field(strings, json_field(message, "id", ""), {}) for strings in known]
        for source in (message, *templates, json_field(rule, "shortDescription", {})):
            if text := json_field(source, "text", "") or json_field(source, "markdown", ""):
                return _fill_arguments(text, json_field(message, "arguments", [])).strip()
        return json_field(message, "id", "") or json_field(rule, "id", "")

    def _place(self, result: _Object) -> Location | None:
        for location in json_field(result, "locations", []):
            first_version = json_field(
                location, "resultFile", json_field(location, "analysisTarget", {})
            )
            physical = json_field(location, "physicalLocation", first_version)
            if path := self._path(json_field(physical, "artifactLocation", physical)):
                return make_location(path, json_field(physical, "region", {}).get("startLine"))
        return make_location(self._path(json_field(result, "analysisTarget", {})))

    def _path(self, artifact: _Object) -> str:
        if "uri" not in artifact:
            listed = _at(json_field(self._run, "artifacts", []), json_field(artifact, "index", -1))
            artifact = json_field(listed, "location", {})
        path = _decode_uri(json_field(artifact, "uri", ""))
        bases = json_field(self._run, "originalUriBaseIds", {})
        seen: set[str] = set()
        while path and not is_absolute(path) and "://" not in path:
            name = json_field(artifact, "uriBaseId", "")
            if name in seen or name not in bases:
                break
            seen.add(name)
            artifact = json_field(bases, name, {})
            if base := _decode_uri(json_field(artifact, "uri", "")):
                path = f"{base.rstrip('/')}/{path}"
        return path


def _is_suppressed(result: _Object) -> bool:
    statuses = (
        json_field(entry, "status", "accepted") for entry in json_field(result, "suppressions", [])
    )
    return "accepted" in statuses or bool(result.get("suppressionStates"))


def _at(items: list[Any], index: int) -> Any:
    return items[index] if 0 <= index < len(items) else {}


def _decode_uri(uri: str) -> str:
    return local_path(uri) if uri.startswith("file:") else unquote_url(uri)


def _fill_arguments(template: str, arguments: list[Any]) -> str:
    def fill(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0][0]
        return str(arguments[int(found[1])]) if int(found[1]) < len(arguments) else found[0]

    return re.sub(r"\{\{|\}\}|\{(\d{1,4})\}", fill, template) if arguments else template
