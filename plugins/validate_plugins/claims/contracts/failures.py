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
        _advice(first, criterion, binding, run),
        first.fingerprint if first.acceptable else None,
    )


def _causes(binding: Binding, finding: Finding, run: Run) -> list[Finding]:
    """Return the findings of its checks. Where it names tests, only those of these tests."""
    checks = set(finding.related_checks)
    test_ids = {name for gate in run.gates if gate.id == finding.id for name in gate.unproven_tests}
    tests = (test for result in run.results for test in result.tests or () if test.id in test_ids)
    test_places = {str(test.place) for test in tests if test.place}
    causes = []
    for cause in run.verdict.findings:
        is_other_bar = cause.location == finding.location or cause.kind.startswith("gate-")
        is_related = not is_other_bar and not checks.isdisjoint(cause.related_checks)
        if not (cause.id in checks or is_related):
            continue
        is_of_whole_check = cause.id in binding.answering or cause.kind == "check-errored"
        is_of_named_test = cause.rule in test_ids or cause.location in test_places
        if not binding.tests or is_of_whole_check or is_of_named_test:
            causes.append(cause)
    return causes


def _without_title(citation: str, criterion: Criterion) -> str:
    """Return the citation for display beside the criterion, which it need not repeat."""
    message = citation.removeprefix(criterion.text).lstrip()
    return message.removeprefix("is not met: ").removeprefix("is unmeasured: ")


def _advice(finding: Finding, criterion: Criterion, binding: Binding, run: Run) -> str | None:
    """Return the finding's advice, adapted from a lens to a contract."""
    advice = finding.advice and finding.advice.replace("How checked", "Verification Method")
    has_built = any(result.check_id == "build" for result in run.results)
    if not advice and "build" in binding.answering and not has_built:
        return "Declare the build in validate.yaml, as a check with `class: build`."
    if not advice or finding.acceptable:
        return advice
    method = method_of(criterion)
    if "browser" in method.asks and not method.paths:
        return f"Name the page to open, as in: playwright `/login`\nOr: {advice}"
    is_build_bar = any(each.measure == "build_failures" for each in binding.thresholds)
    if "build" in method.asks and not is_build_bar:
        return advice.replace("\n      gates:", "\n      class: build\n      gates:", 1)
    if command := next((name for name in binding.names if " " in name), None):
        return f"If `{command}` is a command, write: run `{command}`\nOr: {advice}"
    return advice
