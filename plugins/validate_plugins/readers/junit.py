"""JUnit XML, in the dialects of pytest, Surefire, Gradle, jest, Go, PHPUnit and others."""

from __future__ import annotations

import re
from dataclasses import replace
from xml.etree.ElementTree import Element

from validate_core.api import Evidence, Fault, Location, TestCase, lazy_imports
from validate_plugins.readers import failures, junit_repeats, traces
from validate_plugins.readers.values import make_location, optional_number

with lazy_imports():
    import junitparser

_DID_NOT_RUN = {"disabled", "notrun", "skipped", "skip", "ignored", "suppressed", "pending"}
_FAILED = {"fail", "failed", "failure", "error", "errored", "timeout", "aborted"}
_SOURCE_FILE = re.compile(r"[^\s:]+\.([cm]?[jt]sx?|py|rb|phpt?|feature|bats|vue|svelte)")
_GO_TEST = re.compile(r"(Test|Example|Fuzz)\w*(/\S*)?")
_JAVA_CLASS = re.compile(r"([a-z_]\w*\.)*[A-Z]\w*")


def read(root: Element) -> Evidence:
    walker = _SuiteWalker()
    walker.suite(root, None)
    return Evidence(
        tests=tuple(walker.tests), faults=tuple(walker.faults), errors=tuple(walker.errors)
    )


class _SuiteWalker:
    def __init__(self) -> None:
        self.tests: list[TestCase] = []
        self.faults: list[Fault] = []
        self.errors: list[Fault] = []

    def suite(self, suite: Element, file: str | None) -> bool:
        """Collect all under `suite`. Return whether anything failed, even if a retry passed."""
        name = suite.get("name", "")
        owner = f"the suite `{name}`" if name else "the test run"
        named = (suite.get("file"), suite.get("filepath"), name)
        file = next((path for path in named if path and _SOURCE_FILE.fullmatch(path)), file)
        own: list[TestCase] = []
        has_failure = False
        for child in suite:
            if child.tag == "testcase":
                own += [_case(case, name, file) for case in child.iter("testcase")]
            elif child.tag in ("error", "failure"):
                fault = failures.outside_tests(owner, child.get("message"), _text(child))
                self.faults.append(replace(fault, place=_stated_place(child) or fault.place))
                has_failure = True
            elif child.tag != "properties":
                has_failure |= self.suite(child, file)
        if _is_from_go(suite, own):
            own = junit_repeats.with_failed_tries_marked(junit_repeats.with_subtest_failures(own))
        elif _is_from_a_jvm(suite, own):
            own = junit_repeats.with_failed_tries_marked(own, _is_plain_method)
        elif 0 < optional_number(suite.get("tests")) < len(own):
            own = junit_repeats.with_clean_tries_marked(own)
        self.tests += own
        has_failure |= any(case.failed or case.flaky for case in own)
        claimed = optional_number(suite.get("failures")) + optional_number(suite.get("errors"))
        if claimed and not has_failure:
            self.errors.append(failures.unlisted_failures(owner, claimed))
        return has_failure or bool(claimed)


def _is_from_go(suite: Element, listed: list[TestCase]) -> bool:
    if any(each.get("name") == "go.version" for each in suite.iterfind("properties/property")):
        return True
    failed = [case for case in listed if case.failed]
    in_go = any(frame.path.endswith("_test.go") for case in failed for frame in case.frames)
    return in_go and all(_GO_TEST.fullmatch(case.name) for case in failed)


def _is_from_a_jvm(suite: Element, listed: list[TestCase]) -> bool:
    """Return whether the suite is one class's, as Surefire and Gradle write it.

    A nested class may run once for each subclass.
    """
    if any("surefire" in value for key, value in suite.items() if "SchemaLocation" in key):
        return True
    name = suite.get("name", "")
    return any("$" in case.suite or case.suite == name for case in listed) and any(
        _JAVA_CLASS.fullmatch(case.suite.partition("$")[0]) for case in listed
    )


def _is_plain_method(case: TestCase) -> bool:
    """Return whether it has JUnit 5's name for a method with no parameters, which is unique."""
    return "$" not in case.suite and bool(re.fullmatch(r"\w+\(\)", case.name))


def _case(element: Element, suite: str, file: str | None) -> TestCase:
    name = element.get("name", "")
    group = element.get("classname") or element.get("class") or suite
    full_name = name if name.startswith(group + ".") or name == group else f"{group}.{name}"
    case = TestCase(
        id=full_name.strip(". ") or "(unnamed)",
        outcome="passed",
        name=name,
        suite=group,
        place=_definition(element, group, suite, file),
        duration_s=optional_number(element.get("time")),
    )
    if len(element):
        case = _with_results(case, element)
    stated = {element.get("status", "").lower(), element.get("result", "").lower()}
    if not case.failed and stated & _FAILED:
        return failures.with_reason(replace(case, outcome="failed"), None, _output(element))
    if case.outcome == "passed" and (stated & _DID_NOT_RUN or element.get("ignored") == "true"):
        return replace(case, outcome="skipped")
    return case


def _with_results(case: TestCase, element: Element) -> TestCase:
    results = junitparser.TestCase.fromelem(element).result  # type: ignore[no-untyped-call]
    skips = [result for result in results if isinstance(result, junitparser.Skipped)]
    failed_results = [result for result in results if not isinstance(result, junitparser.Skipped)]
    if failed_results:
        first = failed_results[0]
        case = replace(case, outcome="error" if isinstance(first, junitparser.Error) else "failed")
        trace = (first.text or "").strip() or _output(element)
        case = _in_go_package(failures.with_reason(case, first.message, trace, first.type))
        return replace(case, frames=(*_stated_places(element), *case.frames))
    for child in element:
        if child.tag in ("rerunFailure", "rerunError"):
            failed = replace(case, outcome="failed")
            return failures.with_reason(
                failed, child.get("message"), _text(child), child.get("type")
            )
    if skips:
        expected = "xfail" in (skips[0].type or "").lower()
        case = replace(case, outcome="expected-failure" if expected else "skipped")
        return failures.with_reason(case, skips[0].message, skips[0].text or "")
    for child in element:
        if child.tag in ("flakyFailure", "flakyError"):
            message = traces.message(child.get("message"), _text(child), child.get("type"))
            return replace(case, flaky=True, message=message, frames=traces.frames(_text(child)))
    return case if element.find("disabled") is None else replace(case, outcome="skipped")


def _stated_places(case: Element) -> list[Location]:
    """Return the location, if any, that the tool put on the failure element."""
    failed_results = (child for child in case if child.tag in ("failure", "error"))
    stated = (_stated_place(failure, case.get("file")) for failure in failed_results)
    return list(filter(None, stated))[:1]


def _stated_place(failure: Element, file: str | None = None) -> Location | None:
    line = failure.get("line") or failure.get("lineno")
    found = make_location(failure.get("file") or failure.get("filename") or file, line)
    # A file with no line would hide the exact place that the trace gives.
    is_useful = found and (found.line or not (file or traces.frames(_text(failure))))
    return found if is_useful else None


def _definition(element: Element, group: str, suite: str, file: str | None) -> Location | None:
    """Return the test's file. It is often a guess, which the host drops if it isn't there."""
    if path := element.get("file"):
        line = element.get("line")
        # pytest alone counts from 0.
        return make_location(
            path, optional_number(line) + 1 if line and suite == "pytest" else line
        )
    if _SOURCE_FILE.fullmatch(group):
        return Location(group)
    if suite == "pytest":
        dotted = element.get("classname") or element.get("name", "")
        return Location(re.sub(r"(\.[A-Z]\w*)+$", "", dotted).replace(".", "/") + ".py")
    outer = group.partition("$")[0]
    if not file and suite.partition("$")[0] == outer and _JAVA_CLASS.fullmatch(outer):
        return Location(outer.replace(".", "/") + ".java")
    return make_location(file)


def _in_go_package(case: TestCase) -> TestCase:
    """Return `case` with its package before Go's bare file names, which many packages share."""
    bare = [frame for frame in case.frames if frame.path.endswith(".go") and "/" not in frame.path]
    others = [frame for frame in case.frames if frame not in bare]
    qualified = [Location(f"{case.suite}/{frame.path}", frame.line) for frame in bare]
    return replace(case, frames=(*others, *qualified, *bare)) if bare and case.suite else case


def _text(element: Element) -> str:
    return element.findtext("stackTrace") or element.text or ""


def _output(case: Element) -> str:
    return "\n".join(case.findtext(tag, "") for tag in ("system-err", "system-out"))
