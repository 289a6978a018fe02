"""Writing each stage's records to the output folder."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from validate_core.change.git import Repository
from validate_core.outputs import lifecycle
from validate_core.outputs.choices import choices_of
from validate_core.outputs.durations import Durations
from validate_core.records.result import Counts, Result
from validate_core.records.run import Plan, Run, Scope
from validate_core.system.state import write_json, write_yaml


@dataclass(frozen=True)
class Summary:
    """`results/summary.json`. Its results leave out the details that their own files have."""

    ok: bool
    total: int
    passed: int
    failed: int
    errored: int
    errors: tuple[str, ...]
    results: tuple[Result, ...]


def write_plan(repository: Repository, out: Path, scope: Scope, plan: Plan) -> None:
    """Replace the last run's files with this one's plan. Raise if a user's is in the way."""
    # An epic's records are there to be committed.
    check_ids = [check.check_id for check in plan.checks]
    lifecycle.prepare(repository, out, check_ids, ignore=not scope.epic_id)
    write_json(out / "scope.json", scope)
    write_yaml(out / "plan/checks.yaml", plan)
    write_yaml(out / "plan/check-choices.yaml", {"validate": choices_of(plan.checks)})


def write_results(out: Path, results: Sequence[Result]) -> None:
    for result in results:
        write_json(out / f"results/{result.check_id}.json", result)
    counts = Counts.of(results)
    summary = Summary(
        ok=0 < counts.total == counts.passed,
        total=counts.total,
        passed=counts.passed,
        failed=counts.failed,
        errored=counts.errored,
        errors=tuple(f"{r.check_id}: {r.summary}" for r in results if r.status == "error"),
        results=tuple(replace(r, tests=None, diagnostics=None, coverage=None) for r in results),
    )
    write_json(out / "results/summary.json", summary)
    write_json(out / "durations.json", Durations.of(results))


def write_verdict(out: Path, run: Run) -> None:
    verdict = run.verdict
    write_json(out / "gates-map.json", {"gates": run.gates})
    write_yaml(out / "findings.yaml", {"findings": verdict.findings, "notes": verdict.notes})
    write_json(out / "verdict.json", verdict)
