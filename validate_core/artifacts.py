"""The output folder, and the record of which verdict was the last."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from validate_core.change.git import Repository
from validate_core.change.snapshot import OwnFiles
from validate_core.errors import InputError
from validate_core.outputs import aside, known_folders, lifecycle
from validate_core.outputs.choices import choices_of
from validate_core.records.finding import Verdict
from validate_core.records.result import Counts, Result
from validate_core.records.run import Plan, Run, Scope
from validate_core.shards.split import Durations
from validate_core.system.state import read_record, write_json, write_yaml


@dataclass(frozen=True)
class LastRun:
    """Kept in the git folder, so that a `verdict.json` from anywhere else is only a claim."""

    #: From the root, unless it lies outside.
    out: str
    #: The SHA-256 of its `verdict.json`; None while it has none.
    seal: str | None = None
    #: Seconds by check, for starting the longest first.
    durations: Mapping[str, float] = field(default_factory=dict)
    #: See `Request.is_plain`.
    plain: bool = False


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


def own_files(repository: Repository, out: Path | None) -> OwnFiles:
    """Our files in every output folder, with `--out` among them."""
    if out and repository.root.is_relative_to(out):
        raise InputError(f"--out needs a folder of its own, not {out}")
    last = last_run(repository)
    return known_folders.own_files(repository, out, repository.root / last.out if last else None)


def begin(repository: Repository, out: Path, scope: Scope, plan: Plan) -> None:
    """Replace the last run's files with this one's plan. Refuses to replace any of the user's."""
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


def write_judgement(out: Path, run: Run) -> None:
    verdict = run.verdict
    write_json(out / "gates-map.json", {"gates": run.gates})
    write_yaml(out / "findings.yaml", {"findings": verdict.findings, "notes": verdict.notes})
    write_json(out / "verdict.json", verdict)


def remember(
    repository: Repository, out: Path, results: Sequence[Result] = (), *, plain: bool = False
) -> None:
    """Make the verdict in `out`, or its lack of one, the last."""
    last = last_run(repository)
    durations = {result.check_id: result.duration_s for result in results if not result.cached}
    durations = {**(last.durations if last else {}), **durations}
    record = LastRun(repository.display(out), _seal(out / "verdict.json"), durations, plain)
    write_json(repository.state_dir / "last.json", record)


def last_run(repository: Repository) -> LastRun | None:
    try:
        return read_record(repository.state_dir / "last.json", LastRun)
    except InputError:
        # Safe: `status` then has no verdict to give.
        return None


def last_run_at(repository: Repository) -> float:
    return (repository.state_dir / "last.json").stat().st_mtime


def last_verdict(repository: Repository) -> Verdict | None:
    """The last verdict given in this work tree, if its file is still as we wrote it."""
    last = last_run(repository)
    if not (last and last.seal):
        return None
    # A plugin's command may be running, with this verdict put aside.
    path = aside.whereabouts(repository, repository.root / last.out / "verdict.json")
    return read_record(path, Verdict) if last.seal == _seal(path) else None


def _seal(verdict: Path) -> str | None:
    try:
        return hashlib.sha256(verdict.read_bytes()).hexdigest()
    except OSError:
        # Safe: without a seal there is no verdict.
        return None
