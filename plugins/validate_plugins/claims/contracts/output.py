"""Grades, as text and as JSON."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence

from validate_core.api import Finding, Outline
from validate_plugins.claims.contracts.grading import CriterionResult, Grade, display_score
from validate_plugins.claims.contracts.workspace import output_folder

_MAX_LINES = 12


def record_of(grades: Sequence[Grade], worst: Grade) -> dict[str, object]:
    """The fields of the worst contract, and under `contracts` those of each."""
    errors = [reason for grade in grades for reason in _halts(grade)]
    records = [_record(grade) for grade in grades]
    return {**_record(worst), "verdict": None, "errors": errors, "contracts": records}


def _record(grade: Grade) -> dict[str, object]:
    verdict = grade.run.verdict
    return {
        "contract": grade.contract.path,
        "score": display_score(grade.score),
        "threshold": display_score(grade.contract.threshold),
        "result": _result(grade),
        "iteration": grade.iteration,
        "max_iterations": grade.contract.max_iterations,
        "escalate": grade.is_exhausted,
        "criteria": grade.results,
        "findings": verdict.findings,
        "notes": verdict.notes,
    }


def _result(grade: Grade) -> str:
    return "PASS" if grade.passed else "FAIL"


def _halts(grade: Grade) -> Iterator[str]:
    contract = grade.contract
    if grade.is_exhausted:
        yield f"{contract.path}: its last iteration has failed; a person must decide how to go on"
    if grade.is_waiting:
        ids = ", ".join(result.id for result in grade.results if result.waiting)
        yield f"{contract.path}: it waits only for a person's or a service's answer to {ids}"


def lines_of(grade: Grade) -> Iterator[str]:
    contract = grade.contract
    yield f"{contract.path}, iteration {grade.iteration} of {contract.max_iterations}\n"
    for result in grade.results:
        yield from _result_lines(result)
    for finding in grade.blocking_findings:
        yield from _finding_lines(finding)
    marked = {result.location for result in grade.results}
    for note in grade.run.verdict.notes:
        if note.id in ("guard", "spec") or (note.accepted and note.location not in marked):
            headline = note.citation.partition("\n")[0]
            accepted = f" (accepted by {note.accepted})" if note.accepted else ""
            yield f"\nNote: {note.location}: {headline}{accepted}"
    score = f"score {display_score(grade.score)}, threshold {display_score(contract.threshold)}"
    open_ones = (
        f", {Outline.count(len(grade.blocking_findings), 'finding')}"
        if grade.blocking_findings
        else ""
    )
    yield f"\n{_result(grade)}: {score}{open_ones}. Report: {output_folder(contract)}/report.md"
    yield from _halts(grade)


def _result_lines(result: CriterionResult) -> Iterator[str]:
    if result.status == "PASS":
        yield f"PASS     {result.id}  {result.expected} ({Outline.text(result.actual, 160)})"
        return
    yield f"{result.status:<8} {result.id}  {result.location}"
    yield from _detail("expected", result.expected)
    yield from _detail("claimed", result.claimed)
    yield from _detail("actual", result.actual)
    yield from _detail("reproduce", result.reproduce)
    yield from _detail("look at", "\n".join(result.where))
    yield from _detail("next", result.advice)


def _finding_lines(finding: Finding) -> Iterator[str]:
    yield f"\n{finding.rule or finding.kind}  {finding.location}"
    yield from _detail("found", finding.citation)
    yield from _detail("next", finding.advice)
    yield from _detail("a person", Outline.accept_command(finding))


def _detail(label: str, text: str | None) -> Iterator[str]:
    if text:
        lines = [Outline.text(line, 400) if len(line) > 400 else line for line in text.split("\n")]
        body = textwrap.indent("\n".join(lines[:_MAX_LINES]), " " * 15).lstrip()
        yield f"    {label + ':':<11}{body}"
