"""What to say of a criterion: what happened, how to see it again, and where to look."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from validate_core.api import Binding, Finding, Gate, Run
from validate_plugins.claims.contracts.methods import method_of
from validate_plugins.claims.contracts.parser import Criterion

_MAX_CAUSES = 3


class FailureDetails(NamedTuple):
    actual: str
    waiting: bool
    reproduce: str
    where: tuple[str, ...]
    advice: str | None
    fingerprint: str | None


def evidence_of(gates: Sequence[Gate], run: Run) -> str:
    """A sign-off shows with who gave it, and why."""
    signed = {
        note.id: f"signed off by {note.accepted}" for note in run.verdict.notes if note.accepted
    }
    return "; ".join(signed.get(gate.id, gate.measured) for gate in gates)


def failure_of(
    criterion: Criterion, own: Sequence[tuple[Binding, Gate]], run: Run, out: str
) -> FailureDetails:
    binding, gate = own[0]
    ids = {each.id for _, each in own}
    findings = [f for f in run.verdict.findings if f.id in ids and f.location == gate.bar.location]
    first = findings[0]
    causes = _causes(binding, first, run)[:_MAX_CAUSES]
    message = _without_title(first.citation, criterion)
    details = [
        c.citation for c in causes if c.citation.partition("\n")[0] not in message or not c.rule
    ]
    results = [result for result in run.results if result.check_id in gate.checks]
    shots = [f"{out}/{name}" for result in results for name in result.attachments]
    places = [*(cause.location for cause in causes), *shots, first.raw_log_path]
    again = f"validate contract {shlex.quote(gate.bar.location.rpartition(':')[0])}"
    return FailureDetails(
        "\n".join(dict.fromkeys([message, *details])),
        all(finding.owner in ("person", "service") for finding in findings),
        next(filter(None, (finding.reproduce for finding in (*causes, first))), again),
        tuple(dict.fromkeys(filter(None, places))) or (gate.bar.location,),
        _advice(first, criterion, binding),
        first.fingerprint if first.acceptable else None,
    )


def _causes(binding: Binding, finding: Finding, run: Run) -> list[Finding]:
    """The findings of its checks. Where it names tests, only those of the tests that it cites."""
    checks = set(finding.related_checks)
    return [
        cause
        for cause in run.verdict.findings
        if (cause.id in checks or cause.location != finding.location)
        and (
            cause.id in checks
            or (not cause.kind.startswith("gate-") and checks & set(cause.related_checks))
        )
        and (
            not binding.tests
            or cause.id in binding.answering
            or cause.kind == "check-errored"
            or (cause.rule and cause.rule in finding.citation)
            or f"{cause.location}:" in finding.citation
        )
    ]


def _without_title(citation: str, criterion: Criterion) -> str:
    message = citation.removeprefix(criterion.text).lstrip()
    return message.removeprefix("is not met: ").removeprefix("is unmeasured: ")


def _advice(finding: Finding, criterion: Criterion, binding: Binding) -> str | None:
    advice = finding.advice and finding.advice.replace("How checked", "Verification Method")
    if not advice and "check `build` did not run" in finding.citation:
        return "Declare the build in validate.yaml, as a check with `class: build`."
    if not advice or finding.acceptable:
        return advice
    method = method_of(criterion)
    if "browser" in method.asks and not method.paths:
        return f"Name the page to open, as in: playwright `/login`\nOr: {advice}"
    if "build" in method.asks and "class: build" not in advice:
        return advice.replace("\n      gates:", "\n      class: build\n      gates:", 1)
    if command := next((name for name in binding.names if " " in name), None):
        return f"If `{command}` is a command, write: run `{command}`\nOr: {advice}"
    return advice
