"""The verdict follows from the findings. Pure: it starts no process and reads no file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from validate_core.errors import Halt
from validate_core.inputs.text import plain_text
from validate_core.masking.secrets import mask
from validate_core.records.finding import Finding, Verdict
from validate_core.records.result import Counts, Result
from validate_core.records.run import Scope

_LONGEST_CITATION = 4000


def compute_verdict(
    findings: Sequence[Finding], results: Sequence[Result], scope: Scope, tree: str
) -> Verdict:
    findings = [_presentable(finding) for finding in findings]
    _refuse_uncited(findings, results)
    blocking = tuple(finding for finding in findings if finding.blocks)
    # The author can do nothing about a person's answer or an outage, so no round is spent on them.
    waiting = bool(blocking) and all(finding.owner in ("person", "service") for finding in blocking)
    outcome: Literal["validated", "fix_required"] = "fix_required" if blocking else "validated"
    return Verdict(
        ok=not waiting,
        verdict=None if waiting else outcome,
        epic_id=scope.epic_id,
        round=scope.round,
        checks=Counts.of(results),
        findings=blocking,
        notes=tuple(finding for finding in findings if not finding.blocks),
        errors=tuple(map(_waiting_message, blocking)) if waiting else (),
        tree=tree,
    )


def _presentable(finding: Finding) -> Finding:
    citation = mask(plain_text(finding.citation)).strip()
    if len(citation) > _LONGEST_CITATION:
        citation = citation[:_LONGEST_CITATION] + " [cut]"
    return finding if citation == finding.citation else replace(finding, citation=citation)


def _refuse_uncited(findings: Sequence[Finding], results: Sequence[Result]) -> None:
    for finding in findings:
        if not (finding.citation and finding.location):
            raise Halt(f"no verdict can be given: a finding of `{finding.id}` cites nothing")
    counted = [finding for finding in findings if finding.blocks or finding.accepted]
    answered = {name for finding in counted for name in (finding.id, *finding.related_checks)}
    for result in results:
        if result.status != "pass" and not result.advisory and result.check_id not in answered:
            raise Halt(
                f"no verdict can be given: `{result.check_id}` did not pass, and has no finding"
            )


def _waiting_message(finding: Finding) -> str:
    headline = finding.citation.partition("\n")[0]
    if finding.owner == "person":
        return f"{finding.id}: {headline} (validate accept {finding.fingerprint} --reason TEXT)"
    return f"{finding.id}: {headline}"
