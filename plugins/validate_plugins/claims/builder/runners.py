"""The runners of a profile's commands. Every run loads them, so each imports its work late."""

from __future__ import annotations

from validate_core.api import Evidence, Job, Runner


class GateRunner(Runner):
    name = "builder-gate"
    options = ("gate", "type", "coverage")
    reads_change = False

    def run(self, job: Job) -> Evidence:
        from validate_plugins.claims.builder.gate_runner import run_gate

        return run_gate(job)


class ProbeRunner(Runner):
    name = "builder-probe"
    options = ("expected", "role")
    reads_change = False

    def run(self, job: Job) -> Evidence:
        from validate_plugins.claims.builder.probe_runner import run_probe

        return run_probe(job)
