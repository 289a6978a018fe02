"""`report.junit.xml`: a failed case for each finding, and a case for each other check and bar."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from validate_core.api import Finding, Outline, Run, write_text
from validate_plugins.reporters.finding_text import description, headline, with_unique_fingerprints

# GitLab takes 30 MB. The rest is room for the suite's own lines.
MAX_BYTES = 29_000_000


def write(run: Run, root: Path, path: Path) -> None:
    cases = _cut_to_fit([*_verdict_errors(run), *_findings(run), *_checks_and_bars(run)])
    results = Counter(result.tag for case in cases for result in case)
    counts = {
        "tests": str(len(cases)),
        "failures": str(results["failure"]),
        "errors": str(results["error"]),
        "skipped": str(results["skipped"]),
        "time": f"{run.duration_s:.3f}",
    }
    suites = Element("testsuites", counts, name="validate")
    SubElement(suites, "testsuite", counts, name="validate").extend(cases)
    indent(suites, "")
    write_text(path, f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(suites, "unicode")}\n')


def _cut_to_fit(cases: Sequence[Element]) -> Sequence[Element]:
    size = 0
    for kept, case in enumerate(cases):
        size += len(tostring(case, "unicode").encode()) + 3
        if size > MAX_BYTES:
            summary = f"{Outline.count(len(cases) - kept, 'more case')} left out; see report.yaml"
            return [*cases[:kept], _case("validate", "Cut to fit", "skipped", summary)]
    return cases


def _case(group: str, name: str, result: str = "", summary: str = "", text: str = "") -> Element:
    case = Element("testcase", classname=Outline.text(group), name=Outline.text(name))
    if result:
        SubElement(case, result, message=Outline.text(summary)).text = Outline.text(text)
    return case


def _verdict_errors(run: Run) -> Iterator[Element]:
    if run.verdict.verdict is None or run.verdict.errors:
        summary = "\n".join(run.verdict.errors) or "no verdict was given"
        result = "error" if run.verdict.verdict is None else "skipped"
        yield _case("validate", "verdict", result, summary.partition("\n")[0], summary)


def _findings(run: Run) -> Iterator[Element]:
    # Of equal names GitLab keeps only the first, so each name ends in a fingerprint.
    for finding, fingerprint in with_unique_fingerprints(run.verdict.findings):
        yield _finding(finding, f"{finding.id}: {finding.rule or finding.kind} [{fingerprint}]")


def _finding(finding: Finding, name: str) -> Element:
    result = "failure" if finding.owner == "code" and finding.kind != "check-errored" else "error"
    text = f"{finding.location}\n{description(finding)}"
    case = _case("validate.findings", name, result, headline(finding), text)
    case[0].set("type", Outline.text(finding.kind))
    location = Outline.place(finding)
    case.set("file", Outline.text(location.path))
    if location.line:
        case.set("line", str(location.line))
    return case


def _checks_and_bars(run: Run) -> Iterator[Element]:
    """Yield the other cases. One that didn't pass is skipped, so that failures equal findings."""
    cited = {finding.id for finding in run.verdict.findings}
    for result in run.results:
        if result.status == "pass" or result.check_id not in cited:
            outcome = "" if result.status == "pass" else "skipped"
            summary = f"{result.status}: {result.summary}"
            case = _case("validate.checks", result.check_id, outcome, summary)
            case.set("time", f"{result.duration_s:.3f}")
            yield case
    for gate in run.gates:
        if gate.status == "met" or gate.id not in cited:
            outcome = "" if gate.status == "met" else "skipped"
            name = f"{gate.bar.title}: {gate.bar.text}"
            yield _case(f"validate.{gate.bar.kind}s", name, outcome, gate.status)
