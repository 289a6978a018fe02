"""Gives each bar a gate, and each bar that is not met a finding."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from validate_core.gates.bar_evaluator import BarEvaluator
from validate_core.gates.bar_evidence import ResultIndex
from validate_core.gates.comparison import Assessment
from validate_core.gates.evidence_refs import is_manual
from validate_core.gates.requirements import Requirement, requirements_of
from validate_core.gates.vocabulary import Vocabulary
from validate_core.records.bar import Bar, Binding, BindingRule, Gate
from validate_core.records.check import slug
from validate_core.records.finding import Finding, Owner, fingerprint
from validate_core.records.measures import BUILD_FAILURES
from validate_core.records.result import Result


def evaluate(
    bindings: Sequence[Binding],
    results: Sequence[Result],
    at_base: Sequence[Result],
    tree: str,
    vocabulary: Vocabulary,
) -> tuple[tuple[Gate, ...], tuple[Finding, ...]]:
    """Return the gates and the findings. A person's sign-off is tied to the digest `tree`."""
    index = ResultIndex(results, at_base, bindings, vocabulary)
    judged = [_judge(binding, BarEvaluator(binding, index), tree) for binding in bindings]
    findings = (_advisory(found) if gate.bar.advisory else found for gate, found in judged if found)
    return tuple(gate for gate, _ in judged), tuple(findings)


def _advisory(finding: Finding) -> Finding:
    # Safe: the team has said so, and the guard blocks a change that says so itself.
    citation = f"advisory: {finding.citation}"
    return replace(finding, citation=citation, blocks=False, acceptable=False)


def _judge(binding: Binding, evaluator: BarEvaluator, tree: str) -> tuple[Gate, Finding | None]:
    bar = binding.bar
    if binding.rule == BindingRule.CARD and bar.card and bar.card.owner == "human":
        # Safe: the card gives this bar to a person at launch, and the report says so.
        return _deferred(bar, bar.card.review)
    unique = {(each.status, each.measured, each.citation): each for each in evaluator.assessments()}
    assessments = list(unique.values())
    unmet = [assessment for assessment in assessments if assessment.status == "failed"]
    unmet += [assessment for assessment in assessments if assessment.status == "unmeasured"]
    if _waits_for_person(binding, assessments, unmet):
        return _waiting(_gate(binding, "waiting", "waits for a person", assessments), tree)
    if not assessments:
        why = "no check, test or measure is bound to it"
        unmet = [Assessment("unmeasured", "not measured", why, needs_binding=True)]
    if not unmet:
        valued = [assessment for assessment in assessments if assessment.reading] or assessments
        return _gate(binding, "met", _measured(valued), assessments), None
    worst = unmet[0]
    # A failed check says nothing of where a metric stands.
    failed = worst.status == "failed" and bool(
        bar.kind == "gate" or worst.reading or not evaluator.evidence.numbered
    )
    shown = [assessment for assessment in unmet if assessment.status == worst.status]
    gate = _gate(binding, "failed" if failed else "unmeasured", _measured(shown), assessments)
    finding = _finding(gate, unmet, evaluator.vocabulary)
    if all(assessment.lacks_base for assessment in unmet):
        finding = replace(
            finding, acceptable=True, fingerprint=fingerprint("no-base", bar.id, tree)
        )
    return gate, finding


def _waits_for_person(
    binding: Binding, assessments: Sequence[Assessment], unmet: Sequence[Assessment]
) -> bool:
    """Return whether every number is met, and only words that a person must judge are left."""
    if binding.rule == BindingRule.MANUAL:
        return not assessments or (binding.bar.kind == "gate" and not unmet)
    only_prose = all(assessment.for_person for assessment in unmet)
    return (
        (binding.rule == BindingRule.MEASURE or bool(binding.obstacles))
        and bool(unmet)
        and only_prose
        and is_manual(binding.bar.how)
    )


def _measured(assessments: Sequence[Assessment]) -> str:
    """Return the few words that a table shows for a gate."""
    measures = {each.reading.measure for each in assessments if each.reading}
    texts = []
    for each in assessments:
        if each.reading and (len(measures) > 1 or each.measured.isdigit()):
            texts.append(f"{each.reading.measure} {each.measured}")
        else:
            texts.append(each.measured)
    return "; ".join(dict.fromkeys(texts))


def _gate(
    binding: Binding,
    status: Literal["met", "failed", "unmeasured", "waiting"],
    measured: str,
    assessments: Sequence[Assessment],
) -> Gate:
    consulted = [result.check_id for assessment in assessments for result in assessment.results]
    checks = tuple(dict.fromkeys(consulted)) or binding.checks
    readings = tuple(assessment.reading for assessment in assessments if assessment.reading)
    tests = dict.fromkeys(test for each in assessments for test in each.unproven_tests)
    return Gate(binding.bar.id, binding.bar, status, measured, checks, readings, tuple(tests))


def _quoted(bar: Bar) -> str:
    return f'{bar.title} ("{bar.text}")' if bar.text not in ("", bar.title) else bar.title


def _unmeasured_kind(bar: Bar) -> str:
    return "gate-unmeasured" if bar.kind == "gate" else "benchmark-unmeasured"


def _finding(gate: Gate, unmet: Sequence[Assessment], vocabulary: Vocabulary) -> Finding:
    bar = gate.bar
    kind, state = _unmeasured_kind(bar), "is unmeasured"
    if gate.status == "failed":
        side = "benchmark-above-ceiling" if unmet[0].above else "benchmark-below-floor"
        kind, state = "gate-failed" if bar.kind == "gate" else side, "is not met"
    # What a check that didn't answer would have reported is not worth a line of its own.
    causes = [assessment for assessment in unmet if not assessment.needs_binding]
    if not causes or any(each.status == "failed" or each.reading for each in causes):
        causes = list(unmet)
    results = [result for assessment in causes for result in assessment.results]
    return Finding(
        kind,
        bar.id,
        f"{_quoted(bar)} {state}: " + "\n".join(assessment.citation for assessment in causes),
        bar.location,
        fingerprint(kind, bar.id),
        raw_log_path=(results[0].raw_log_path or None) if results else None,
        related_checks=tuple(dict.fromkeys(r.check_id for r in results)) or gate.checks,
        reproduce=results[0].reproduce if results else None,
        advice=_advice(bar, vocabulary) if any(each.needs_binding for each in causes) else None,
        owner=_owner(causes),
    )


def _owner(causes: Sequence[Assessment]) -> Owner:
    """Return who can fix the checks if their errors are all that is wrong, or else "code"."""
    errored = [r for assessment in causes for r in assessment.results[:1] if r.status == "error"]
    owners = {result.cause for result in errored}
    if len(errored) < len(causes) or "code" in owners:
        return "code"
    return "service" if owners == {"service"} else "environment"


def _advice(bar: Bar, vocabulary: Vocabulary) -> str:
    """Return the lines of configuration that would bind the row."""
    requirements = requirements_of(bar, vocabulary)
    numbered = [r for r in requirements if r.limits and (not r.is_zero or bar.kind == "metric")]
    lines = [
        "Bind it to a check in validate.yaml:",
        "  checks:",
        f"    - check_id: {bar.id if bar.id.isascii() else 'my-check'}",
        "      command: <a command that fails unless the bar is met>",
        f"      gates: [{json.dumps(bar.title, ensure_ascii=False)}]",
    ]
    if any(requirement.measure == BUILD_FAILURES for requirement in requirements):
        lines.append("      class: build")
    if numbered:
        lines[3] = "      command: <a command that measures it>"
        lines.append("The check must report the number, with its unit:")
    for requirement in numbered:
        words = requirement.clause.words if len(numbered) > 1 else ()
        name = requirement.measure if requirement.exact else slug(" ".join((bar.title, *words)))
        lines.append(f'  echo "{name}=<value>" >> "$VALIDATE_MEASURES"')
    if exact := [each for each in map(_exact_form, numbered) if each]:
        lines.append(f"Or, if this is what it means, write the bar as: {'; '.join(exact)}")
    if bar.kind == "metric":
        lines.append(
            'If it can only be measured in use, write "manual, after release" as its Proof.'
        )
    if not numbered:
        column = "How checked" if bar.kind == "gate" else "Proof"
        lines.append(
            f'Or, under "{column}", name a test or a command in backticks, or write "manual".'
        )
    return "\n".join(dict.fromkeys(lines))


def _exact_form(requirement: Requirement) -> str:
    """Return the form that leaves no doubt, for words that only come near a measure."""
    if requirement.exact or not requirement.measure:
        return ""
    limits = " and ".join(map(str, requirement.limits))
    return f"`{requirement.measure}` {limits.replace('≥', '>=').replace('≤', '<=')}"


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
