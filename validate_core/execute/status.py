"""A pass needs proof: the one place where evidence becomes a status."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from validate_core.execute.attempt import Attempt
from validate_core.host.registry import installed_measures
from validate_core.records.check import Check
from validate_core.records.evidence import Evidence, Fault, Sample, Value
from validate_core.records.measures import count_changed_coverage, count_diagnostics, measures_of
from validate_core.records.result import CheckStatus, Result
from validate_core.records.samples import share, worst


def to_result(check: Check, attempt: Attempt) -> Result:
    """Return the check's result record, with its status and its counted measures."""
    evidence = _with_gaps(check, attempt)
    counts = _findings_counts(check) if evidence.diagnostics is not None else []
    measures = measures_of(evidence, counts)
    if evidence.diagnostics is not None:
        brought = [diagnostic for diagnostic in evidence.diagnostics if diagnostic.new]
        measures |= {f"new_{n}": c for n, c in count_diagnostics(brought, counts).items()}
    if evidence.coverage:
        measures |= count_changed_coverage(evidence.coverage)
    if evidence.samples is not None:
        measures |= _sampled_measures(check, evidence.samples)
    return Result(
        check_id=check.check_id,
        tool=check.tool or check.runner,
        command=attempt.command,
        exit=evidence.exit if attempt.ended else None,
        status=_status(check, evidence),
        summary=_summary(evidence, measures),
        measures=measures,
        surface_check=check.surface_check,
        check_class=check.check_class,
        reproduce=attempt.reproduce,
        cause=evidence.cause,
        tests=evidence.tests,
        diagnostics=evidence.diagnostics,
        coverage=evidence.coverage,
        faults=evidence.faults,
        errors=evidence.errors,
        notes=evidence.notes,
        attachments=attempt.attachments,
        former_id=check.former_id,
        samples=evidence.samples,
        advisory=check.advisory,
    )


def _status(check: Check, evidence: Evidence) -> CheckStatus:
    if evidence.errors:
        return "error"
    return "fail" if _failed(check, evidence) else "pass"


def _findings_counts(check: Check) -> list[str]:
    """Return the measures that `check` provides and that are counted from its diagnostics."""
    registered = installed_measures()
    provided = (registered[name] for name in check.provides if name in registered)
    return [each.name for each in provided if each.kind == "findings" and not each.parts]


def _sampled_measures(check: Check, samples: Sequence[Sample]) -> dict[str, Value]:
    """Return the worst value or the share of each measure that `check` provides as samples."""
    registered = installed_measures()
    measures: dict[str, Value] = {}
    for name in (*check.provides, *(each.measure for each in samples)):
        measure = registered.get(name.removeprefix("new_"))
        if name not in measures and measure and measure.kind in ("each", "share"):
            summed = worst if measure.kind == "each" else share
            measures[name] = summed([s for s in samples if s.measure == name], measure.direction)
    return measures


def _failed(check: Check, evidence: Evidence) -> bool:
    # Safe: the bar that it was planned for counts them, and decides.
    found = () if check.only_counts else evidence.diagnostics or ()
    return bool(
        # Safe: what went unchecked is no failure, and its own finding blocks until it is accepted.
        any(fault.kind != "unchecked" for fault in evidence.faults)
        or any(test.failed for test in evidence.tests or ())
        or any(d.new and d.severity != "note" for d in found)
    )


def _with_gaps(check: Check, attempt: Attempt) -> Evidence:
    """Return the evidence, with a fault or an error if it falls short of proving a pass."""
    evidence = attempt.evidence
    if evidence.errors or _failed(check, evidence):
        return evidence
    said = f"exit {evidence.exit}\n{attempt.tail}".strip()
    has_report = (evidence.tests, evidence.diagnostics, evidence.coverage) != (None, None, None)
    if evidence.exit and not has_report:
        return replace(evidence, faults=(Fault(said), *evidence.faults))
    # Safe: old findings explain a linter's exit code, unless it exited another way at the base.
    explained = evidence.diagnostics and (
        check.only_counts or attempt.base_exit in (None, evidence.exit)
    )
    gap = None
    if evidence.tests is not None and not any(t.outcome == "passed" for t in evidence.tests):
        skipped = f": all {len(evidence.tests)} were skipped" if evidence.tests else ""
        gap = f"no test ran{skipped}" + (f" ({said})" if evidence.exit else "")
    elif evidence.exit and not explained:
        gap = f"its report shows no failure, but it ended with {said}"
    elif evidence.coverage is not None and check.check_class == "coverage":
        if not any(file.covered or file.missed for file in evidence.coverage):
            gap = "its coverage report has no lines"
    elif (
        check.check_class == "tests" and has_report and evidence.tests is None and not check.command
    ):
        gap = "it gave no test results"
    return replace(evidence, errors=(Fault(gap),), cause="code") if gap else evidence


def _summary(evidence: Evidence, measures: dict[str, Value]) -> str:
    if evidence.errors:
        return evidence.errors[0].message.partition("\n")[0][:200]
    parts = []
    if evidence.tests is not None:
        counts = {
            word: measures[f"tests_{word}"] for word in ("failed", "passed", "skipped", "flaky")
        }
        parts += [f"{count} {word}" for word, count in counts.items() if count]
    if evidence.coverage:
        parts.append(f"{measures['lines_covered']} of {measures['lines_total']} lines covered")
    if evidence.diagnostics is not None:
        new = sum(diagnostic.new for diagnostic in evidence.diagnostics)
        old = len(evidence.diagnostics) - new
        parts.append(
            f"{new or 'no'} new finding{'s' * (new != 1)}" + (f", {old} old" if old else "")
        )
    if evidence.faults:
        parts.append(evidence.faults[0].message.partition("\n")[0][:200])
    return ", ".join(filter(None, (*parts, evidence.examined))) or "exit 0"
