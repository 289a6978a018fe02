"""Each report format: how to recognize it, and the module that reads it."""

from __future__ import annotations

import re
from collections.abc import Callable
from types import ModuleType

from validate_core.api import Evidence, Reader, ReportFile, lazy_imports

with lazy_imports():
    from validate_plugins.readers import (
        cargo_mutants,
        checkstyle,
        clover,
        cobertura,
        eslint,
        gocover,
        gotest,
        istanbul,
        jacoco,
        junit,
        lcov,
        lines,
        mutation_elements,
        nunit,
        opencover,
        pitest,
        pmd,
        sarif,
        spotbugs,
        tap,
        trx,
        xunit,
    )

_Recognizer = Callable[[ReportFile], bool]
_GO_HEADERS = ("mode:set", "mode:count", "mode:atomic")
_GO_EVENT = r'(?m)^\{("(Time|ImportPath)":"[^"]*",)?"Action":"'


class ReportFormat(Reader):
    def __init__(self, name: str, module: ModuleType, recognizer: _Recognizer) -> None:
        self.name = name
        self._module = module
        self._recognizer = recognizer

    def recognizes(self, report: ReportFile) -> bool:
        return self._recognizer(report)

    def read(self, report: ReportFile) -> Evidence:
        try:
            evidence: Evidence = self._module.read(report if report.xml is None else report.xml)
        except ValueError as error:
            raise report.error(f"not a valid {self.name} report: {error}") from None
        return evidence


def _root(*tags: str, holding: tuple[str, ...] = ()) -> _Recognizer:
    """Return a test for XML whose root is one of `tags`, with a child that is one of `holding`."""

    def test(report: ReportFile) -> bool:
        root = report.xml
        if root is None or root.tag not in tags:
            return False
        return not holding or any(child.tag in holding for child in root)

    return test


def _is_sarif(report: ReportFile) -> bool:
    return isinstance(report.json, dict) and "runs" in report.json


def _is_eslint(report: ReportFile) -> bool:
    files = report.json
    if isinstance(files, dict):
        files = files.get("results")
        # Many tools write an object with empty `results`, and keep their failures beside it.
        if not files and not report.json.keys() <= {"results", "metadata"}:
            return False
    return isinstance(files, list) and all(
        isinstance(file, dict) and {"filePath", "messages"} <= file.keys() for file in files[:1]
    )


def _is_istanbul(report: ReportFile) -> bool:
    first = next(iter(report.json.values()), None) if isinstance(report.json, dict) else None
    return isinstance(first, dict) and "statementMap" in first


def _has_keys(*keys: str) -> _Recognizer:
    return lambda report: isinstance(report.json, dict) and report.json.keys() >= set(keys)


def _is_lcov(report: ReportFile) -> bool:
    records = (line for line in report.head.splitlines() if line and not line.startswith("#"))
    return next(records, "").startswith(("TN:", "SF:"))


def _is_gocover(report: ReportFile) -> bool:
    return "".join(report.head.partition("\n")[0].split()) in _GO_HEADERS


def _is_gotest(report: ReportFile) -> bool:
    return bool(re.search(_GO_EVENT, report.head))


def _is_tap(report: ReportFile) -> bool:
    return tap.recognizes(report)


def _is_lines(report: ReportFile) -> bool:
    return lines.recognizes(report)


FORMATS = (
    ReportFormat("junit", junit, _root("testsuites", "testsuite")),
    ReportFormat("trx", trx, _root("TestRun")),
    ReportFormat("nunit", nunit, _root("test-run", "test-results", "test-suite")),
    ReportFormat("xunit", xunit, _root("assemblies", "assembly")),
    ReportFormat("cobertura", cobertura, _root("coverage", holding=("packages", "sources"))),
    ReportFormat("clover", clover, _root("coverage", holding=("project",))),
    ReportFormat(
        "jacoco", jacoco, _root("report", holding=("sessioninfo", "group", "package", "counter"))
    ),
    ReportFormat("opencover", opencover, _root("CoverageSession")),
    ReportFormat("lcov", lcov, _is_lcov),
    ReportFormat("gocover", gocover, _is_gocover),
    # It is not one JSON value, so it comes before the formats that are.
    ReportFormat("gotest", gotest, _is_gotest),
    ReportFormat("sarif", sarif, _is_sarif),
    ReportFormat("istanbul", istanbul, _is_istanbul),
    ReportFormat("checkstyle", checkstyle, _root("checkstyle")),
    ReportFormat("pmd", pmd, _root("pmd")),
    ReportFormat("spotbugs", spotbugs, _root("BugCollection")),
    ReportFormat("stryker", mutation_elements, _has_keys("schemaVersion", "thresholds", "files")),
    ReportFormat("pitest", pitest, _root("mutations")),
    ReportFormat("cargo-mutants", cargo_mutants, _has_keys("outcomes", "total_mutants")),
    ReportFormat("eslint", eslint, _is_eslint),
    ReportFormat("tap", tap, _is_tap),
    ReportFormat("lines", lines, _is_lines),
)
