"""Grades, as text and as JSON."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence

from validate_core.api import Finding, Outline
from validate_plugins.claims.contracts.grading import Grade, Mark, shown
from validate_plugins.claims.contracts.workspace import out_of

_MOST_LINES = 12


def record_of(grades: Sequence[Grade], worst: Grade) -> dict[str, object]:
    """The fields of the worst contract, and under `contracts` those of each."""
    errors = [reason for grade in grades for reason in _halts(grade)]
    records = [_record(grade) for grade in grades]
    return {**_record(worst), "verdict": None, "errors": errors, "contracts": records}


def _record(grade: Grade) -> dict[str, object]:
    verdict = grade.run.verdict
    return {
        "contract": grade.contract.path,
        "score": shown(grade.score),
        "threshold": shown(grade.contract.threshold),
        "result": _result(grade),
        "iteration": grade.iteration,
        "max_iterations": grade.contract.max_iterations,
        "escalate": grade.spent,
        "criteria": grade.marks,
        "findings": verdict.findings,
        "notes": verdict.notes,
    }


def _result(grade: Grade) -> str:
    return "PASS" if grade.passed else "FAIL"


def _halts(grade: Grade) -> Iterator[str]:
    contract = grade.contract
    if grade.spent:
        yield f"{contract.path}: its last iteration has failed; a person must decide how to go on"
    if grade.waits:
        ids = ", ".join(mark.id for mark in grade.marks if mark.waiting)
        yield f"{contract.path}: it waits only for a person's or a service's answer to {ids}"


def lines_of(grade: Grade) -> Iterator[str]:
    contract = grade.contract
    yield f"{contract.path}, iteration {grade.iteration} of {contract.max_iterations}\n"
    for mark in grade.marks:
        yield from _mark(mark)
    for finding in grade.objections:
        yield from _objection(finding)
    marked = {mark.location for mark in grade.marks}
    for note in grade.run.verdict.notes:
        if note.id in ("guard", "spec") or (note.accepted and note.location not in marked):
            headline = note.citation.partition("\n")[0]
            accepted = f" (accepted by {note.accepted})" if note.accepted else ""
            yield f"\nNote: {note.location}: {headline}{accepted}"
    score = f"score {shown(grade.score)}, threshold {shown(contract.threshold)}"
    open_ones = f", {Outline.count(len(grade.objections), 'finding')}" if grade.objections else ""
    yield f"\n{_result(grade)}: {score}{open_ones}. Report: {out_of(contract)}/report.md"
    yield from _halts(grade)


def _mark(mark: Mark) -> Iterator[str]:
    if mark.status == "PASS":
        yield f"PASS     {mark.id}  {mark.expected} ({Outline.text(mark.actual, 160)})"
        return
    yield f"{mark.status:<8} {mark.id}  {mark.location}"
    yield from _detail("expected", mark.expected)
    yield from _detail("claimed", mark.claimed)
    yield from _detail("actual", mark.actual)
    yield from _detail("reproduce", mark.reproduce)
    yield from _detail("look at", "\n".join(mark.where))
    yield from _detail("next", mark.advice)


def _objection(finding: Finding) -> Iterator[str]:
    yield f"\n{finding.rule or finding.kind}  {finding.location}"
    yield from _detail("found", finding.citation)
    yield from _detail("next", finding.advice)
    yield from _detail("a person", Outline.accept_command(finding))


def _detail(label: str, text: str | None) -> Iterator[str]:
    if text:
        lines = [Outline.text(line, 400) if len(line) > 400 else line for line in text.split("\n")]
        body = textwrap.indent("\n".join(lines[:_MOST_LINES]), " " * 15).lstrip()
        yield f"    {label + ':':<11}{body}"
