"""`validate builder gates`: run, count the failures, log, show."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from validate_core.api import InputError, Request, Run, print_json, run_validation, say, to_data
from validate_plugins.claims.builder.failure_counts import MAX_FAILURES, count_failures
from validate_plugins.claims.builder.log_writer import check_writable, write_log
from validate_plugins.claims.builder.outcomes import (
    GateOutcome,
    ProbeOutcome,
    gate_outcomes,
    probe_outcomes,
)
from validate_plugins.claims.builder.project import BuilderProject
from validate_plugins.claims.builder.workspace import ProfileWorkspace, require_observations


def run_gates(request: Request, project: BuilderProject, log: bool) -> int:
    class BoundWorkspace(ProfileWorkspace):
        profile, cwd = project.profile, project.cwd

    profile = project.profile
    if not (profile.gates or any(probe.command for probe in profile.probes)):
        cause = "nothing to run: give `## Verification Commands` a `**GATE 3 (Tests):**` or another"
        raise InputError(cause, profile.path, 1)
    if log:
        check_writable(project)
    run = run_validation(request, BoundWorkspace, show=not request.as_json)
    require_observations(run, request)
    gates = [_with_sign_off(gate, run) for gate in gate_outcomes(profile, run.results, run.gates)]
    probes = probe_outcomes(profile, run.results)
    if not gates and all(probe.status == "Provisional" for probe in probes):
        raise InputError("it has no gate, and no check says plainly what is good", profile.path, 1)
    halts = [
        f"gate {number} has failed {count} times in a row: stop, and ask a person"
        for number, count in count_failures(project.repository, profile.name, gates).items()
        if count >= MAX_FAILURES
    ]
    verdict = run.verdict
    if halts:
        verdict = replace(verdict, ok=False, verdict=None, errors=tuple(halts), escalate=True)
    written = write_log(project, gates, probes) if log else None
    if request.as_json:
        own = {"profile": profile.name, "gates": gates, "automated_checks": probes, "log": written}
        print_json({**to_data(verdict), **own})
    else:
        logged = [f"Logged in {written}"] if written else []
        say("\n".join(["", f"Profile: {profile.name}", *_lines(gates, probes), *logged]))
    for halt in halts:
        say(f"validate: halted: {halt}", err=True)
    return verdict.exit_code


def _with_sign_off(gate: GateOutcome, run: Run) -> GateOutcome:
    for finding in (*run.verdict.findings, *run.verdict.notes):
        if gate.type == "manual" and finding.id == f"gate-{gate.gate}" and finding.acceptable:
            reason = f"signed off ({finding.accepted})" if finding.accepted else gate.reason
            return replace(gate, fingerprint=finding.fingerprint, reason=reason)
    return gate


def _lines(gates: Sequence[GateOutcome], probes: Sequence[ProbeOutcome]) -> list[str]:
    lines = []
    for gate in gates:
        kind = f"{gate.classification} failure: " * (gate.status == "FAIL")
        title = f"Gate {gate.gate} ({gate.name})"
        lines.append(f"  {title:<22} {gate.status:<8} {kind}{gate.reason}".rstrip())
        if gate.status == "BLOCKED":
            lines.append(f"      intended command: {gate.intended_command or 'none'}")
            lines.append(f"      effective command: {gate.effective_command or 'none'}")
    lines += [f"  {p.status}: {p.name} ({p.result})" for p in probes if p.status != "Verified"]
    if verified := sum(probe.status == "Verified" for probe in probes):
        lines.append(f"  Verified: {verified} of {len(probes)} checks and detections")
    return lines
