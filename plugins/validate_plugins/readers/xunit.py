"""xUnit.net's own XML."""

from __future__ import annotations

from typing import Literal
from xml.etree.ElementTree import Element

from validate_core.api import Evidence, Fault, TestCase
from validate_plugins.readers import failures
from validate_plugins.readers.values import make_location, optional_number


def read(root: Element) -> Evidence:
    tests: list[TestCase] = []
    faults: list[Fault] = []
    errors: list[Fault] = []
    for assembly in root.iter("assembly"):
        name = assembly.get("name", "").replace("\\", "/").rpartition("/")[2]
        own = [_case(test) for test in assembly.iter("test")]
        broken = [
            failures.outside_tests(f"`{error.get('name') or name}`", *_reason(error))
            for error in assembly.iter("error")
        ]
        claimed = optional_number(assembly.get("failed")) + optional_number(assembly.get("errors"))
        if claimed and not broken and not any(test.failed for test in own):
            errors.append(failures.unlisted_failures(f"`{name}`", claimed))
        tests += own
        faults += broken
    return Evidence(tests=tuple(tests), faults=tuple(faults), errors=tuple(errors))


def _outcome(test: Element) -> Literal["passed", "failed", "skipped"]:
    result = test.get("result", "").lower()
    if test.find("failure") is not None or result not in ("pass", "skip", "notrun"):
        return "failed"
    return "passed" if result == "pass" else "skipped"


def _case(test: Element) -> TestCase:
    name, suite = test.get("name", ""), test.get("type", "")
    case = TestCase(
        id=name,
        outcome=_outcome(test),
        name=name.removeprefix(f"{suite}."),
        suite=suite,
        place=make_location(test.get("source-file"), test.get("source-line")),
        duration_s=optional_number(test.get("time")),
    )
    return case if case.outcome == "passed" else failures.with_reason(case, *_reason(test))


def _reason(element: Element) -> tuple[str | None, str]:
    messages = (element.findtext(path) for path in ("failure/message", "reason/message", "reason"))
    return next(filter(None, messages), None), element.findtext("failure/stack-trace", "")
