"""A profile's gates and probes as the checks and bars of the pipeline."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from validate_core.api import Bar, Check, slug
from validate_plugins.claims.builder.expectation import expectation_in
from validate_plugins.claims.builder.gate_runner import GateRunner
from validate_plugins.claims.builder.model import Probe, ProfileGate
from validate_plugins.claims.builder.probe_runner import ProbeRunner

#: Prose such as "run `npm start` and look" may start something that never ends.
_SECONDS_IF_UNCLEAR = 30


def gate_checks(gates: Sequence[ProfileGate], cwd: str) -> Iterator[Check]:
    """Each needs the last automated one, so a FAIL stops those after it, and a BLOCKED doesn't."""
    needs: tuple[str, ...] = ()
    for gate in (gate for gate in gates if gate.type != "manual"):
        yield Check(
            gate.id,
            GateRunner.name,
            command=gate.command,
            cwd=cwd,
            needs=needs,
            options={
                "gate": str(gate.number),
                "type": gate.type,
                "coverage": gate.coverage_command,
            },
            tool="gate",
            reason=f"Gate {gate.number}",
            declared_at=str(gate.place),
        )
        needs = (gate.id,) if gate.type == "automated" else needs


def probes_by_id(probes: Sequence[Probe]) -> dict[str, Probe]:
    by_id: dict[str, Probe] = {}
    for probe in probes:
        name = re.sub(r"[^a-z0-9]+", "-", slug(probe.name))[:48].strip("-") or "row"
        stem = f"{'detection' if probe.is_detection else 'check'}.{name}"
        numbered = (f"{stem}-{number}" for number in range(2, len(by_id) + 2))
        by_id[stem if stem not in by_id else next(n for n in numbered if n not in by_id)] = probe
    return by_id


def probe_checks(probes: Sequence[Probe], cwd: str, role: str) -> Iterator[Check]:
    for name, probe in probes_by_id(probes).items():
        wanted = expectation_in(probe.expected, probe.command, is_detection=probe.is_detection)
        if probe.command:
            yield Check(
                name,
                ProbeRunner.name,
                command=probe.command,
                cwd=cwd,
                timeout=_SECONDS_IF_UNCLEAR if probe.is_detection and not wanted else Check.timeout,
                options={"expected": probe.expected, "role": role},
                tool="detection" if probe.is_detection else "check",
                reason=probe.name,
                declared_at=str(probe.place),
            )


def gate_bars(gates: Sequence[ProfileGate]) -> Iterator[Bar]:
    """One for each sign-off, and for each coverage floor under `Expected output`."""
    for gate in gates:
        title, place = f"Gate {gate.number}", str(gate.place)
        floor = re.search(
            r"[^,;.(]*coverage[^,;]*%|[^,;.(]*[\d.]+ ?% (\w+ )?coverage", gate.expected
        )
        if gate.type == "manual":
            # In a code span, a step of the procedure would be taken for a command.
            how = f"manual ({gate.command or gate.expected.replace('`', '')})"
            yield Bar(gate.id, "gate", title, "a person saw it work", place, how)
        elif floor and (
            bar := re.search(r"(?:[<>≥]=? ?|(?:at least|above|over) )?[\d.]+ ?%", floor[0])
        ):
            yield Bar(f"{gate.id}-coverage", "gate", "Coverage", bar[0], place, f"`{gate.id}`")
