"""Bars against results: a gate for each bar, and a finding for each that is not met."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from validate_core.gates.comparison import Answer
from validate_core.gates.demands import demands_of
from validate_core.gates.hearing import Hearing
from validate_core.gates.pointers import is_manual
from validate_core.gates.sources import Reported
from validate_core.gates.vocabulary import BUILD
from validate_core.records.bar import Bar, Binding, Gate
from validate_core.records.check import slug
from validate_core.records.finding import Finding, Owner, fingerprint
from validate_core.records.result import Result


def evaluate(
    bindings: Sequence[Binding], results: Sequence[Result], tree: str
) -> tuple[tuple[Gate, ...], tuple[Finding, ...]]:
    """`tree` is the digest of the content, to which a person's sign-off is tied."""
    reported = Reported(results, {binding.bar.id for binding in bindings})
    judged = [_judge(binding, Hearing(binding, reported), tree) for binding in bindings]
    return tuple(gate for gate, _ in judged), tuple(found for _, found in judged if found)


def _judge(binding: Binding, hearing: Hearing, tree: str) -> tuple[Gate, Finding | None]:
    bar = binding.bar
    if binding.rule == 2 and bar.card and bar.card.owner == "human":
        # Safe: the card gives this bar to a person at launch, and the report says so.
        return _deferred(bar, bar.card.review)
    answers = list({answer[:3]: answer for answer in hearing.answers()}.values())
    against = [answer for answer in answers if answer.status == "failed"]
    against += [answer for answer in answers if answer.status == "unmeasured"]
    if _waits_for_person(binding, answers, against):
        return _waiting(_gate(binding, "waiting", "waits for a person", answers), tree)
    if not answers:
        why = "no check, test or measure is bound to it"
        against = [Answer("unmeasured", "not measured", why, needs_binding=True)]
    if not against:
        valued = [answer for answer in answers if answer.reading] or answers
        return _gate(binding, "met", _measured(valued), answers), None
    worst = against[0]
    # A failed check says nothing of where a metric stands.
    failed = worst.status == "failed" and bool(
        bar.kind == "gate" or worst.reading or not hearing.sources.numbered
    )
    shown = [answer for answer in against if answer.status == worst.status]
    gate = _gate(binding, "failed" if failed else "unmeasured", _measured(shown), answers)
    return gate, _finding(gate, against)


def _waits_for_person(
    binding: Binding, answers: Sequence[Answer], against: Sequence[Answer]
) -> bool:
    """A person answers for the words that no measure does, and only once every number is met."""
    if binding.rule == 5:
        return not answers or (binding.bar.kind == "gate" and not against)
    only_prose = all(answer.for_person for answer in against)
    return binding.rule == 4 and bool(against) and only_prose and is_manual(binding.bar.how)


def _measured(answers: Sequence[Answer]) -> str:
    several = len({answer.reading.measure for answer in answers if answer.reading}) > 1
    texts = [
        f"{answer.reading.measure} {answer.measured}"
        if answer.reading and (several or answer.measured.isdigit())
        else answer.measured
        for answer in answers
    ]
    return "; ".join(dict.fromkeys(texts))


def _gate(
    binding: Binding,
    status: Literal["met", "failed", "unmeasured", "waiting"],
    measured: str,
    answers: Sequence[Answer],
) -> Gate:
    heard = [result.check_id for answer in answers for result in answer.results]
    checks = tuple(dict.fromkeys(heard)) or binding.checks
    readings = tuple(answer.reading for answer in answers if answer.reading)
    return Gate(binding.bar.id, binding.bar, status, measured, checks, readings)


def _quoted(bar: Bar) -> str:
    return f'{bar.title} ("{bar.text}")' if bar.text not in ("", bar.title) else bar.title


def _unmeasured_kind(bar: Bar) -> str:
    return "gate-unmeasured" if bar.kind == "gate" else "benchmark-unmeasured"


def _finding(gate: Gate, against: Sequence[Answer]) -> Finding:
    bar = gate.bar
    kind, state = _unmeasured_kind(bar), "is unmeasured"
    if gate.status == "failed":
        side = "benchmark-above-ceiling" if against[0].above else "benchmark-below-floor"
        kind, state = "gate-failed" if bar.kind == "gate" else side, "is not met"
    # What a check that didn't answer would have reported is not worth a line of its own.
    causes = [answer for answer in against if not answer.needs_binding]
    if not causes or any(answer.status == "failed" or answer.reading for answer in causes):
        causes = list(against)
    results = [result for answer in causes for result in answer.results]
    return Finding(
        kind,
        bar.id,
        f"{_quoted(bar)} {state}: " + "\n".join(answer.citation for answer in causes),
        bar.location,
        fingerprint(kind, bar.id),
        raw_log_path=(results[0].raw_log_path or None) if results else None,
        related_checks=tuple(dict.fromkeys(r.check_id for r in results)) or gate.checks,
        reproduce=results[0].reproduce if results else None,
        advice=_advice(gate) if any(answer.needs_binding for answer in causes) else None,
        owner=_owner(causes),
    )


def _owner(causes: Sequence[Answer]) -> Owner:
    """Whoever can mend the checks, if their errors are all that is wrong."""
    errored = [r for answer in causes for r in answer.results[:1] if r.status == "error"]
    owners = {result.cause for result in errored}
    if len(errored) < len(causes) or "code" in owners:
        return "code"
    return "service" if owners == {"service"} else "environment"


def _advice(gate: Gate) -> str:
    """The lines that would bind the row."""
    bar = gate.bar
    demands = demands_of(bar)
    numbered = [d for d in demands if d.limits and (not d.is_zero or bar.kind == "metric")]
    lines = [
        "Bind it to a check in validate.yaml:",
        "  checks:",
        f"    - check_id: {bar.id if bar.id.isascii() else 'my-check'}",
        "      command: <a command that fails unless the bar is met>",
        f"      gates: [{json.dumps(bar.title, ensure_ascii=False)}]",
    ]
    if any(demand.measure == BUILD for demand in demands):
        lines.append("      class: build")
    if numbered:
        lines[3] = "      command: <a command that measures it>"
        lines.append("The check must report the number, with its unit:")
    for demand in numbered:
        words = demand.clause.words if len(numbered) > 1 else ()
        name = demand.measure if demand.plain else slug(" ".join((bar.title, *words)))
        lines.append(f'  echo "{name}=<value>" >> "$VALIDATE_MEASURES"')
    if not numbered:
        column = "How checked" if bar.kind == "gate" else "Proof"
        lines.append(f'Or, under "{column}", name a test in backticks or write "manual".')
    return "\n".join(dict.fromkeys(lines))


def _waiting(gate: Gate, tree: str) -> tuple[Gate, Finding]:
    bar = gate.bar
    mark = fingerprint("manual", bar.kind, bar.id, bar.text, bar.how, tree)
    return gate, Finding(
        _unmeasured_kind(bar),
        bar.id,
        f"{_quoted(bar)} waits for a person to sign it off: {bar.how}",
        bar.location,
        mark,
        advice=f'Check it by hand, then: validate accept {mark} --reason "<what you saw>"',
        owner="person",
        acceptable=True,
    )


def _deferred(bar: Bar, review: str | None) -> tuple[Gate, Finding]:
    citation = f"{_quoted(bar)} is for a person to judge at launch"
    kind = _unmeasured_kind(bar)
    note = Finding(kind, bar.id, citation, bar.location, fingerprint("deferred", bar.id))
    gate = Gate(bar.id, bar, "deferred", "left for launch")
    return gate, replace(note, advice=review, owner="person", blocks=False)
