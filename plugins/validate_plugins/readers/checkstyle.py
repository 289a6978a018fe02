"""Checkstyle XML, which many other linters write too."""

from __future__ import annotations

from typing import Literal
from xml.etree.ElementTree import Element

from validate_core.api import Diagnostic, Evidence, Fault
from validate_plugins.readers import traces
from validate_plugins.readers.values import make_location

_SEVERITIES: dict[str, Literal["warning", "note"]] = {
    "warning": "warning",
    "warn": "warning",
    "info": "note",
    "ignore": "note",
}


def read(root: Element) -> Evidence:
    paths = {child: file.get("name") for file in root.iter("file") for child in file}
    found = tuple(
        Diagnostic(
            error.get("source") or "checkstyle",
            error.get("message") or (error.text or "").strip(),
            make_location(paths.get(error), error.get("line")),
            _SEVERITIES.get(error.get("severity", "").lower(), "error"),
        )
        for error in root.iter("error")
    )
    crashes = tuple(
        Fault(
            f"the linter failed: {traces.message(None, crash.text or '')}",
            make_location(paths.get(crash)),
        )
        for crash in root.iter("exception")
    )
    return Evidence(diagnostics=found, errors=crashes)
