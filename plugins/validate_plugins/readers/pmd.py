"""PMD's XML, which PHPMD writes too."""

from __future__ import annotations

from typing import Literal
from xml.etree.ElementTree import Element

from validate_core.api import Diagnostic, Evidence, Fault
from validate_plugins.readers import traces
from validate_plugins.readers.values import make_location, optional_number


def read(root: Element) -> Evidence:
    found = tuple(
        _diagnostic(violation, file.get("name"))
        for file in root.iter("file")
        for violation in file.iter("violation")
    )
    unread = [
        Fault(
            f"PMD could not analyse a file: {_cause(error)}", make_location(error.get("filename"))
        )
        for error in root.iter("error")
    ]
    unusable = [
        Fault(f"PMD could not run the rule {error.get('rule')}: {_cause(error)}")
        for error in root.iter("configerror")
    ]
    return Evidence(diagnostics=found, errors=(*unread, *unusable))


def _diagnostic(violation: Element, path: str | None) -> Diagnostic:
    return Diagnostic(
        violation.get("rule") or "pmd",
        (violation.text or "").strip(),
        make_location(path, violation.get("beginline")),
        _severity(optional_number(violation.get("priority"))),
    )


def _severity(priority: float) -> Literal["error", "warning", "note"]:
    if priority <= 2:
        return "error"
    return "warning" if priority <= 4 else "note"


def _cause(error: Element) -> str:
    return traces.message(error.get("msg"), error.text or "")
