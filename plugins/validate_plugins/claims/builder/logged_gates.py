"""The log's gates, test counts and coverage against a fresh run."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from validate_core.api import Finding, InputError
from validate_plugins.claims.builder.blocks import is_placeholder
from validate_plugins.claims.builder.findings import finding
from validate_plugins.claims.builder.log_parser import LogEntry
from validate_plugins.claims.builder.model import ProfileGate
from validate_plugins.claims.builder.outcomes import GateOutcome

_AGAIN = "Write the log anew: validate builder gates --log"


def gates_to_run(
    gates: Sequence[ProfileGate], entries: Sequence[LogEntry], *, cites_tests: bool
) -> tuple[ProfileGate, ...]:
    """Those that the log makes a claim for, and the automated ones that lead up to them."""
    automated = {gate.number for gate in gates if gate.type == "automated"}
    stated = {entry.gate for entry in entries if entry.status}
    latest = {entry.gate: entry for entry in entries}.values()
    claimed = {entry.gate for entry in entries if entry.status == "PASS"}
    claimed |= {entry.gate for entry in latest if _tests(entry) or _coverage(entry) is not None}
    claimed |= {entry.gate for entry in latest if entry.status == "FAIL"}
    if not stated:
        claimed |= automated
    elif cites_tests and 3 not in stated:
        claimed |= automated & {3}
    last = max((g.number for g in gates if g.number in claimed and g.type != "manual"), default=-1)
    return tuple(
        gate
        for gate in gates
        if gate.number in claimed or (gate.type == "automated" and gate.number < last)
    )


def findings_of(entries: Sequence[LogEntry], fresh: Mapping[int, GateOutcome]) -> Iterator[Finding]:
    for entry in {entry.gate: entry for entry in entries if entry.status == "PASS"}.values():
        yield from _logged_pass(entry, fresh.get(entry.gate))
    for entry in {entry.gate: entry for entry in entries}.values():
        if entry.status == "BLOCKED":
            # Safe: the log claims nothing here, and a claim that cites the gate is unsupported.
            message = f"Gate {entry.gate} is logged as BLOCKED, so it proves nothing"
            yield finding(
                "claim-unchecked", f"gate-{entry.gate}", entry.place, message, blocks=False
            )
        if entry.gate in fresh and fresh[entry.gate].status == "PASS":
            yield from _figures(entry, fresh[entry.gate])


def _logged_pass(entry: LogEntry, gate: GateOutcome | None) -> Iterator[Finding]:
    subject, message = f"gate-{entry.gate}", f"Gate {entry.gate} is logged as PASS, but"
    if gate is None:
        message += " the profile has no such gate to run"
        advice = "Give the profile that gate, or log it as N/A."
        yield replace(
            finding("claim-unchecked", subject, entry.place, message, advice), acceptable=True
        )
    elif gate.status == "FAIL":
        message += f" `{gate.intended_command}` fails now: {gate.reason}"
        overturned = finding("claim-overturned", subject, entry.place, message)
        yield replace(overturned, raw_log_path=gate.raw_log_path)
    elif gate.status == "BLOCKED" and gate.type == "manual":
        message += " it is BLOCKED: no person has signed it off for these files"
        yield finding(
            "claim-overturned", subject, entry.place, message, "Ask for it, or log BLOCKED."
        )
    elif gate.status != "PASS":
        # Safe: the run is already halted or failed by the cause.
        message += f" can't be confirmed: {gate.reason}"
        yield finding("claim-unchecked", subject, entry.place, message, blocks=False)


def _figures(entry: LogEntry, gate: GateOutcome) -> Iterator[Finding]:
    if gate.type == "manual":
        return
    tests, coverage = _tests(entry), _coverage(entry)
    if tests and (gate.tests_passed is None or gate.tests_total is None):
        yield _unmeasured(entry, f"{entry.tests} tests", "tests_passed and tests_total")
    elif tests and gate.tests_passed is not None and gate.tests_total is not None:
        # A person may or may not count the skipped tests.
        totals = (gate.tests_passed, gate.tests_total)
        is_near = any(_is_near(tests[-1], total) for total in totals)
        if not is_near or (tests[1:] and not _is_near(tests[0], gate.tests_passed)):
            now = f"{gate.tests_passed}/{gate.tests_total}"
            yield _drifted(entry, "test count", entry.tests, now)
    if coverage is not None and gate.coverage_pct is None:
        yield _unmeasured(entry, f"{entry.coverage} coverage", "coverage_pct")
    elif coverage is not None and not _is_near(coverage, gate.coverage_pct or 0):
        yield _drifted(entry, "coverage", entry.coverage, f"{gate.coverage_pct:g}%")


def _is_near(logged: float, fresh: float) -> bool:
    return round(10 * abs(logged - fresh), 6) <= fresh


def _drifted(entry: LogEntry, what: str, logged: str, now: str) -> Finding:
    message = (
        f"the logged {what} of gate {entry.gate} is {logged}, over 10% from a fresh run's {now}"
    )
    return finding("log-drifted", f"gate-{entry.gate}", entry.place, message, _AGAIN)


def _unmeasured(entry: LogEntry, logged: str, measures: str) -> Finding:
    message = f"gate {entry.gate} is logged with {logged}, but a fresh run printed no such figure"
    advice = f'Have it print the figure, or write {measures} to "$VALIDATE_MEASURES".'
    return finding("log-unmeasured", f"gate-{entry.gate}", entry.place, message, advice)


def _tests(entry: LogEntry) -> tuple[int, ...]:
    """Those that passed and all; or the one number that was given."""
    text = re.sub(r"(?<=\d)[, \u00a0\u202f](?=\d{3}\b)", "", entry.tests)
    if is_placeholder(text):
        return ()
    if both := re.search(r"(\d{1,9})\s*(?:/|of|out of)\s*(\d{1,9})", text):
        return int(both[1]), int(both[2])
    one = re.search(r"(\d{1,9}) (?:tests? )?pass", text) or re.search(r"(\d{1,9})", text)
    return (int(one[1]),) if one else ()


def _coverage(entry: LogEntry) -> float | None:
    text = re.sub(r"(?<=\d),(?=\d)", ".", entry.coverage.strip("`"))
    if is_placeholder(text) or not re.search(r"\d", text) or re.match(r"(?i)not |n/a", text):
        return None
    if found := re.search(r"(\d+(?:\.\d+)?)\s*[%％]", text) or re.fullmatch(
        r"(\d+(?:\.\d+)?)", text
    ):
        return float(found[1])
    cause = f"`{entry.coverage}` is no coverage; write a percentage"
    raise InputError(cause, entry.place.path, entry.place.line)
