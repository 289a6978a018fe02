"""Holding the results to the bars."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from validate_core.bars import evaluate_bars
from validate_core.execute.context import RunContext
from validate_core.judge.acceptances import waive
from validate_core.records.bar import Gate
from validate_core.records.finding import Finding
from validate_core.records.result import Result


def judge_bars(
    context: RunContext,
    results: Sequence[Result],
    at_base: Sequence[Result],
    tree: str,
    accepted: Mapping[str, str],
) -> tuple[tuple[Gate, ...], Sequence[Finding]]:
    """Return each bar's gate, and the findings of those not met. A sign-off meets a manual one."""
    if context.stopped_early(results):
        return (), ()
    evaluated, findings = evaluate_bars(context.plan.bars, results, tree, at_base)
    signed_off = {finding.location for finding in waive(findings, accepted) if finding.accepted}
    gates = []
    for gate in evaluated:
        if gate.status == "waiting" and gate.bar.location in signed_off:
            gate = replace(gate, status="met", measured="signed off")
        gates.append(gate)
    return tuple(gates), findings
