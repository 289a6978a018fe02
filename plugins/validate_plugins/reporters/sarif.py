"""`report.sarif`: one SARIF 2.1.0 run, within what GitHub's code scanning accepts."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from validate_core.api import Finding, Outline, Run, lazy_imports, mask, write_text
from validate_plugins.reporters.finding_text import description, rule_of, with_unique_fingerprints

with lazy_imports():
    import gzip

_MAX_RESULTS = 25_000
MAX_GZIPPED_BYTES = 10_000_000
_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)


def write(run: Run, root: Path, path: Path) -> None:
    findings = [*run.verdict.findings, *Outline(run).accepted]
    kept = min(len(findings), _MAX_RESULTS)
    while _is_too_big(text := json.dumps(_log(run, findings[:kept], len(findings) - kept))):
        kept = kept * 2 // 3
    write_text(path, text + "\n")


def _is_too_big(text: str) -> bool:
    if len(text) < MAX_GZIPPED_BYTES:
        return False
    return len(gzip.compress(text.encode(), 1)) > MAX_GZIPPED_BYTES


def _log(run: Run, findings: Sequence[Finding], cut: int) -> dict[str, object]:
    notices = [_notice("error", error) for error in run.verdict.errors]
    if cut:
        message = f"Cut to fit: {Outline.count(cut, 'more finding')} can be read in report.yaml."
        notices.append(_notice("warning", message))
    rules = [
        {"id": name, "shortDescription": {"text": name}}
        for name in dict.fromkeys(map(rule_of, findings))
    ]
    sarif_run = {
        "tool": {"driver": {"name": "validate", "rules": rules}},
        "invocations": [
            {"executionSuccessful": run.verdict.ok, "toolExecutionNotifications": notices}
        ],
        "results": [_result(*finding) for finding in with_unique_fingerprints(findings)],
        "properties": {"verdict": run.verdict.verdict},
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [sarif_run]}


def _notice(level: str, text: str) -> dict[str, object]:
    return {"level": level, "message": {"text": Outline.text(text)}}


def _result(finding: Finding, fingerprint: str) -> dict[str, object]:
    location = Outline.place(finding)
    address = quote(os.fsencode(mask(location.path)))
    artifact = {"uri": address, "uriBaseId": "%SRCROOT%"}
    physical = {
        "artifactLocation": {"uri": f"file://{address}"} if address[:1] == "/" else artifact,
        "region": {"startLine": location.line or 1},
    }
    result: dict[str, object] = {
        "ruleId": rule_of(finding),
        "level": "note" if finding.accepted else "error",
        # Viewers make a link of "[text](address)".
        "message": {"text": description(finding).replace("](", "] (")},
        "locations": [{"physicalLocation": physical}],
        "partialFingerprints": {"validate/v1": fingerprint},
        "properties": {"id": Outline.text(finding.id), "owner": finding.owner},
    }
    if finding.accepted:
        why = Outline.text(finding.accepted)
        result["suppressions"] = [{"kind": "external", "status": "accepted", "justification": why}]
    return result
