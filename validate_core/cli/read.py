"""`validate read`"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import click

from validate_core.cli.output import print_json
from validate_core.host.registry import installed
from validate_core.inputs.report_file import ReportFile
from validate_core.jobs.reports import read_report
from validate_core.records.evidence import Evidence, Location
from validate_core.records.finding import fingerprint
from validate_core.records.measures import LINT_MEASURES, measures_of


@click.command("read")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
def command(file: Path) -> None:
    """Print a tool's report as normalized JSON. The format is told from the content."""
    name, evidence = read_report(ReportFile(file), installed().readers)
    findings = [
        {
            "kind": kind,
            "id": rule or name,
            "rule": rule,
            "severity": severity,
            "citation": citation,
            "location": str(place or file),
            "fingerprint": fingerprint(rule, place and place.path, citation),
        }
        for kind, rule, severity, citation, place in _failures(evidence)
    ]
    measures = measures_of(evidence, LINT_MEASURES)
    print_json({"format": name, "measures": measures, "findings": findings})


def _failures(evidence: Evidence) -> Iterator[tuple[str, str | None, str, str, Location | None]]:
    for test in evidence.tests or ():
        if test.failed:
            said = f"{test.id}: {test.message or test.detail or test.outcome}"
            yield "check-failed", test.id, "error", said, next(iter(test.frames), test.place)
    for found in evidence.diagnostics or ():
        yield "check-failed", found.rule, found.severity, found.message or found.rule, found.place
    for kind, faults in (("check-failed", evidence.faults), ("check-errored", evidence.errors)):
        for fault in faults:
            yield kind, fault.rule, "error", fault.message, fault.place
