"""The pipeline's records in a builder's words: PASS, FAIL and BLOCKED; Verified and Provisional."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from validate_core.api import TEST_MEASURES, Gate, Result
from validate_plugins.claims.builder.checks import probes_by_id
from validate_plugins.claims.builder.gate_runner import TOOL_ABSENT, short_reason
from validate_plugins.claims.builder.model import GATE_NAMES, Probe, Profile, ProfileGate
from validate_plugins.claims.builder.probe_runner import REFUTED, short_result


@dataclass(frozen=True)
class GateOutcome:
    gate: int
    name: str
    type: str
    status: Literal["PASS", "FAIL", "BLOCKED"]
    location: str
    intended_command: str
    #: None if nothing was run.
    effective_command: str | None = None
    exit: int | None = None
    reason: str = ""
    #: Product, Environment or Process.
    classification: str | None = None
    tests_passed: int | None = None
    tests_skipped: int | None = None
    tests_total: int | None = None
    coverage_pct: float | None = None
    raw_log_path: str | None = None
    #: For `validate accept`, where the gate is manual.
    fingerprint: str | None = None


@dataclass(frozen=True)
class ProbeOutcome:
    id: str
    name: str
    command: str
    status: Literal["Verified", "Provisional", "Blocked", "FAIL"]
    result: str
    location: str
    raw_log_path: str | None = None


def gate_outcomes(
    profile: Profile, results: Sequence[Result], bars: Sequence[Gate]
) -> list[GateOutcome]:
    """A manual gate is BLOCKED here unless its bar is met."""
    by_id, by_bar = {each.check_id: each for each in results}, {bar.id: bar for bar in bars}
    return [
        _of_gate(gate, by_id.get(gate.id), by_bar.get(gate.id) or by_bar.get(f"{gate.id}-coverage"))
        for gate in profile.gates
    ]


def _of_gate(gate: ProfileGate, result: Result | None, judged: Gate | None) -> GateOutcome:
    name = GATE_NAMES[gate.number]
    passed = GateOutcome(gate.number, name, gate.type, "PASS", str(gate.place), gate.command)
    if result is None:
        if judged and judged.status == "met":
            return passed
        return replace(passed, status="BLOCKED", reason="no person has signed it off")
    if result.blocked_by:
        reason = f"not run, as {result.blocked_by[0].replace('-', ' ')} did not pass"
        return replace(passed, status="BLOCKED", reason=reason)
    measured = {n: v for n, v in result.measures.items() if isinstance(v, int | float)}
    counts = {name: int(value) for name, value in measured.items() if name in TEST_MEASURES}
    ran = replace(
        passed,
        effective_command=result.command,
        exit=result.exit,
        tests_passed=counts.get("tests_passed"),
        tests_skipped=counts.get("tests_skipped"),
        tests_total=counts.get("tests_total"),
        coverage_pct=measured.get("coverage_pct"),
        raw_log_path=result.raw_log_path,
    )
    if fault := next(iter((*result.errors, *result.faults)), None):
        ran = replace(ran, reason=short_reason(fault))
        if fault.rule == TOOL_ABSENT:
            effective = None if result.exit is None else result.command
            blocked = replace(ran, status="BLOCKED", effective_command=effective)
            return replace(blocked, classification="Environment")
        kind = fault.rule or ("Product" if result.cause == "code" else "Environment")
        return replace(ran, status="FAIL", classification=kind)
    if judged and judged.status != "met":
        kind = "Product" if judged.status == "failed" else "Process"
        reason = f"coverage must be {judged.bar.text}: {judged.measured}"
        return replace(ran, status="FAIL", reason=reason, classification=kind)
    return ran


def probe_outcomes(profile: Profile, results: Sequence[Result]) -> list[ProbeOutcome]:
    by_id = {each.check_id: each for each in results}
    probes = probes_by_id(profile.probes)
    return [_of_probe(name, probe, by_id.get(name)) for name, probe in probes.items()]


def _of_probe(name: str, probe: Probe, result: Result | None) -> ProbeOutcome:
    place = str(probe.place)
    unproven = ProbeOutcome(name, probe.name, probe.command, "Provisional", "no command", place)
    if result is None:
        return unproven
    fault = next(iter((*result.errors, *result.faults, *result.notes)), None)
    text = short_result(probe.name, result.summary, fault)
    ran = replace(unproven, result=text, raw_log_path=result.raw_log_path)
    if fault is None:
        return replace(ran, status="Verified")
    if fault.rule == TOOL_ABSENT:
        return replace(ran, status="Blocked")
    has_failed = result.status != "pass" or fault.kind == REFUTED
    return replace(ran, status="FAIL") if has_failed else ran
