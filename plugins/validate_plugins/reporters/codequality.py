"""`report.codequality.json`, for GitLab's merge request widget."""

from __future__ import annotations

import json
from pathlib import Path

from validate_core.api import Finding, Outline, Run, write_text
from validate_plugins.reporters.wording import headline, rule_of, with_unique_fingerprints


def write(run: Run, root: Path, path: Path) -> None:
    findings = with_unique_fingerprints(run.verdict.findings)
    write_text(path, json.dumps([_issue(*finding) for finding in findings]) + "\n")


def _issue(finding: Finding, fingerprint: str) -> dict[str, object]:
    place = Outline.place(finding)
    return {
        "description": f"{Outline.text(finding.id, 100)}: {headline(finding)}",
        "check_name": rule_of(finding),
        "fingerprint": fingerprint,
        "severity": "critical" if finding.owner == "code" else "major",
        "location": {"path": Outline.text(place.path), "lines": {"begin": place.line or 1}},
    }
