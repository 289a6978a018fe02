"""TRX, the results file of `dotnet test` and Visual Studio."""

from __future__ import annotations

import re
from typing import Literal
from xml.etree.ElementTree import Element

from validate_core.api import Evidence, Fault, TestCase
from validate_plugins.readers import failures, traces
from validate_plugins.readers.values import optional_number

_PASSED = ("Passed", "Completed", "Warning", "PassedButRunAborted")
_SKIPPED = ("NotExecuted", "Inconclusive", "Pending")
_CRASH = re.compile(r"abort|crash|catastrophic|cleanup failure|terminated", re.IGNORECASE)


def read(root: Element) -> Evidence:
    classes = {
        test.get("id"): method.get("className", "").partition(",")[0]
        for test in root.iter("UnitTest")
        for method in test.iter("TestMethod")
    }
    results = [found for found in root.iter() if _is_result(found)]
    # xUnit calls an explicit test NotRunnable. MSTest means an invalid one, and fails the run.
    is_completed = root.find("ResultSummary[@outcome='Completed']") is not None
    skipped = (*_SKIPPED, "NotRunnable") if is_completed else _SKIPPED
    tests = tuple(_case(each, classes.get(each.get("testId"), ""), skipped) for each in results)
    errors = _run_errors(root, any(test.failed for test in tests))
    if not errors and any(result.get("outcome") == "PassedButRunAborted" for result in results):
        errors = [Fault("the test run was aborted")]
    return Evidence(tests=tests, errors=tuple(errors))


def _is_result(element: Element) -> bool:
    return element.tag.endswith("TestResult")


def _outcome(stated: str, skipped: tuple[str, ...]) -> Literal["passed", "failed", "skipped"]:
    if stated in _PASSED:
        return "passed"
    return "skipped" if stated in skipped else "failed"


def _case(result: Element, suite: str, skipped: tuple[str, ...]) -> TestCase:
    # "Error" is the schema's default, so writers leave it out.
    stated = result.get("outcome", "Error")
    name = result.get("testName", "").removeprefix(f"{suite}.")
    clock = reversed(result.get("duration", "").split(":")[-3:])
    case = TestCase(
        id=f"{suite}.{name}" if suite else name,
        outcome=_outcome(stated, skipped),
        name=name,
        suite=suite,
        duration_s=sum(optional_number(part) * 60**power for power, part in enumerate(clock)),
    )
    if case.outcome == "passed":
        return case
    # A data-driven test fails for the rows inside it, and has no error of its own.
    holder = "Output" if result.find("Output/ErrorInfo") is not None else "InnerResults/*/Output"
    message = result.findtext(f"{holder}/ErrorInfo/Message") or f"its outcome is {stated}"
    return failures.with_reason(
        case, message, result.findtext(f"{holder}/ErrorInfo/StackTrace", "")
    )


def _run_errors(root: Element, a_test_failed: bool) -> list[Fault]:
    """Return the errors of the whole run. After a crash, every listed test may have passed."""
    summary = root.find("ResultSummary")
    if summary is None:
        return []
    outcome = summary.get("outcome", "Completed")
    messages = [
        "".join(info.itertext()).strip()
        for info in summary.iter("RunInfo")
        if info.get("outcome") in ("Error", "Aborted", "Timeout")
    ]
    if a_test_failed and outcome in ("Failed", "Completed"):
        # Adapters also log each failed test as an error of the run.
        messages = [
            text for text in messages if _CRASH.search(text) and not text.endswith("[FAIL]")
        ]
    elif not messages and outcome not in ("Completed", "Passed", "Warning", *_SKIPPED):
        messages = [f"its outcome is {outcome}"]
    errors = [
        Fault(f"the test run did not end well: {traces.message(text, '')}") for text in messages
    ]
    bad = ("failed", "error", "timeout", "aborted", "passedButRunAborted", "disconnected")
    claimed = sum(
        optional_number(counts.get(key)) for counts in summary.iter("Counters") for key in bad
    )
    if claimed and not a_test_failed and not errors:
        errors.append(failures.unlisted_failures("the test run", claimed))
    return errors
