"""`report.codequality.json`, for GitLab's merge request widget."""

from __future__ import annotations

import json
from pathlib import Path

from validate_core.api import Finding, Outline, Run, write_text
from validate_plugins.reporters.finding_text import rule_of, with_unique_fingerprints


def write(run: Run, root: Path, path: Path) -> None:
    findings = with_unique_fingerprints(run.verdict.findings)
    write_text(path, json.dumps([_issue(*finding) for finding in findings]) + "\n")


def _issue(finding: Finding, fingerprint: str) -> dict[str, object]:
    location = Outline.place(finding)
    # The widget shows one line and nothing else, and a headline may be just "exit 1".
    lines = filter(None, map(str.strip, Outline.text(finding.citation, 300).split("\n")))
    return {
        "description": f"{Outline.text(finding.id, 100)}: {' · '.join(lines)}",
        "check_name": rule_of(finding),
        "fingerprint": fingerprint,
        "severity": "critical" if finding.owner == "code" else "major",
        "location": {"path": Outline.text(location.path), "lines": {"begin": location.line or 1}},
    }
