"""NUnit's XML, versions 2 and 3."""

from __future__ import annotations

from typing import Literal
from xml.etree.ElementTree import Element

from validate_core.api import Evidence, Fault, TestCase
from validate_plugins.readers import failures
from validate_plugins.readers.values import optional_number

_PASSED = ("passed", "success", "warning")
_SKIPPED = ("skipped", "ignored", "inconclusive", "explicit")
_FAILED = ("failed", "failure", "error", "cancelled", "notrunnable")


def read(root: Element) -> Evidence:
    tests = tuple(map(_case, root.iter("test-case")))
    faults: list[Fault] = []
    has_failure = _find_suite_faults(root, faults)
    claimed = sum(
        optional_number(root.get(key)) for key in ("failed", "failures", "errors", "invalid")
    )
    errors = (
        (failures.unlisted_failures("the test run", claimed),)
        if claimed and not has_failure
        else ()
    )
    return Evidence(tests=tests, faults=tuple(faults), errors=errors)


def _result(element: Element) -> str:
    if element.get("label") in ("Invalid", "Cancelled"):
        return "error"
    if stated := element.get("result"):
        return stated.lower().partition("(")[0].partition(":")[0]
    if element.get("executed", "").lower() == "false":
        return "skipped"
    return {"true": "passed", "false": "failed"}.get(element.get("success", "").lower(), "")


def _outcome(element: Element) -> Literal["passed", "failed", "skipped"]:
    result = _result(element)
    if element.find("failure") is not None or result not in _PASSED + _SKIPPED:
        return "failed"
    return "passed" if result in _PASSED else "skipped"


def _case(element: Element) -> TestCase:
    full_name = element.get("fullname") or element.get("name", "")
    suite = element.get("classname") or full_name.partition("(")[0].rpartition(".")[0]
    case = TestCase(
        id=full_name,
        outcome=_outcome(element),
        name=element.get("name", "").removeprefix(f"{suite}."),
        suite=suite,
        duration_s=optional_number(element.get("duration") or element.get("time")),
    )
    return case if case.outcome == "passed" else failures.with_reason(case, *_reason(element))


def _reason(element: Element) -> tuple[str | None, str]:
    message = element.findtext("failure/message") or element.findtext("reason/message")
    return message, element.findtext("failure/stack-trace", "")


def _find_suite_faults(element: Element, faults: list[Fault]) -> bool:
    """Add a fault for each failed suite that nothing in it explains. Return whether any failed."""
    if element.tag == "test-case":
        return _outcome(element) == "failed"
    below = [_find_suite_faults(child, faults) for child in element]
    if element.tag not in ("test-suite", "test-run") or _result(element) not in _FAILED:
        return any(below)
    if not any(below) or element.get("site") == "TearDown":
        name = element.get("name")
        owner = f"the suite `{name}`" if name else "the test run"
        faults.append(failures.outside_tests(owner, *_reason(element)))
    return True
