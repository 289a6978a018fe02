"""What validate can do, as functions from typed values to typed values. None of them prints.

The commands call these, and so can any other front end. Each may raise InputError or Halt.
"""

from __future__ import annotations

import datetime
import functools
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from validate_core.errors import InputError
from validate_core.lazy import lazy_imports
from validate_core.listener import Listener
from validate_core.outputs import last_run
from validate_core.outputs.folder import DEFAULT_OUT
from validate_core.records.finding import Finding, Verdict
from validate_core.records.result import Counts
from validate_core.records.run import Plan, Request, Run
from validate_core.session import Session, open_session
from validate_core.system.state import read_record

with lazy_imports():
    from validate_core import missing_tools, pipeline, starter_bars, starter_files
    from validate_core import status as statuses
    from validate_core.judge import acceptances, guard_context, untested_changes
    from validate_core.plan import planner, suggestions
    from validate_core.shards import executors, merging, one_shard

if TYPE_CHECKING:
    from validate_core.workspace import Workspace

_SILENT = Listener()


class RunReport(NamedTuple):
    run: Run
    #: The repository's root, and the folder that holds the artifacts.
    root: Path
    out: Path
    #: What the workspace has to say at the very end, such as the next step.
    closing_lines: Sequence[str]


class ShardReport(NamedTuple):
    checks: Counts
    #: The digest of the files that it ran on.
    tree: str
    #: Its output folder, as a message shows it.
    out: str


class PlanReport(NamedTuple):
    plan: Plan
    changed_files: Sequence[str]
    #: The merge base, and the name that it was found by.
    base: str | None
    base_ref: str | None


class GuardReport(NamedTuple):
    findings: Sequence[Finding]
    notes: Sequence[Finding]


class StatusReport(NamedTuple):
    #: The last verdict is `validated`, and still holds.
    validated: bool
    last: Verdict | None
    #: Since the last verdict, the files have changed; or this other input of it has.
    files_changed: bool
    changed_input: str | None
    #: The digest of the files, and the last run's `--base` if that was not the default.
    tree: str | None
    chosen_base: str | None

    @property
    def stale(self) -> bool:
        return self.files_changed or bool(self.changed_input)


def run(
    request: Request, workspace: type[Workspace] | None = None, listener: Listener = _SILENT
) -> RunReport:
    """Run the checks, hold them to the bars, and give a verdict."""
    with open_session(request, workspace, lock=True, on_wait=listener.waiting) as session:
        return _run_report(session, pipeline.run_pipeline(session, listener))


def run_shard(
    request: Request, index: int, count: int, listener: Listener = _SILENT
) -> ShardReport:
    """Run part `index` of `count`, counted from 1, and write its records for `merge`."""
    with open_session(request, lock=True, on_wait=listener.waiting) as session:
        results = one_shard.run_shard(session, index, count, listener)
        out = session.repository.display(session.workspace.out)
        return ShardReport(Counts.of(results), session.snapshot.digest, out)


def merge(request: Request, folders: Sequence[Path], listener: Listener = _SILENT) -> RunReport:
    """Give one verdict on the shards whose output folders are `folders`."""
    # Taking the lock puts back a shard's files that a killed run has left aside.
    with open_session(request, lock=True, on_wait=listener.waiting) as session:
        shards = merging.load_shards(session, folders)
    request = merging.request_of(shards, request, session.repository)
    with open_session(request, lock=True, on_wait=listener.waiting) as session:
        merging.prepare(session, shards)
        executor = functools.partial(executors.MergeExecutor, shards=shards)
        return _run_report(session, pipeline.run_pipeline(session, listener, executor))


def plan(request: Request) -> PlanReport:
    """Return what `run` would do. Runs none of the project's code."""
    with open_session(replace(request, no_stamp=True)) as session:
        planned = planner.make_plan(session)
        untested = untested_changes.find_untested(session, planned, ())
        planned = replace(planned, findings=(*planned.findings, *untested))
        if planned.bars:
            context = session.plan_context(session.snapshot.tree, session.config, planned.wanted)
            bars = suggestions.with_suggestions(planned.bars, context, session.host)
            planned = replace(planned, bars=bars)
        change = session.change
        files = [file.path for file in change.files]
        return PlanReport(planned, files, change.base, change.base_ref)


def guard(request: Request) -> GuardReport:
    """Return what the guard's rules find in the diff. Runs none of the project's code."""
    with open_session(replace(request, no_stamp=True)) as session:
        found = _guard_findings(session)
    blocking = [finding for finding in found if finding.blocks]
    return GuardReport(blocking, [finding for finding in found if not finding.blocks])


def status(folder: Path, *, brief: bool = False) -> StatusReport:
    """Return whether the last verdict still holds.

    With `brief`, `tree` and `chosen_base` are None unless the answer needed them.
    """
    with open_session(Request(folder, no_stamp=True)) as session:
        session.refuse_stray_settings()
        now = statuses.ShellStatus(session)
        last = now.last
        if last is None:
            return StatusReport(False, None, False, None, None if brief else now.tree, None)
        if last.tree != now.tree:
            return StatusReport(
                False, last, True, None, now.tree, None if brief else now.chosen_base
            )
        return StatusReport(now.validated, last, False, now.drift, now.tree, now.chosen_base)


def accept(request: Request, fingerprint: str, reason: str) -> Finding:
    """Record that a person accepts the finding with this fingerprint, and return it."""
    with open_session(replace(request, no_stamp=True)) as session:
        known = (each for each in _known_findings(session) if each.fingerprint == fingerprint)
        finding = next(known, None)
    if finding is None:
        raise InputError(
            f"no finding of the last run or the guard has the fingerprint `{fingerprint}`"
        )
    if not finding.acceptable:
        raise InputError(
            f"this {finding.kind} finding has to be fixed: only a suspect change, an inherited "
            "failure, a change that no test ran against, or a manual gate can be accepted"
        )
    acceptance = acceptances.Acceptance(
        fingerprint=finding.fingerprint,
        reason=reason,
        by=session.repository.git.ask("config", "user.name") or "a person",
        at=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        citation=finding.citation.partition("\n")[0],
    )
    acceptances.record(session.repository, acceptance)
    return finding


def doctor(request: Request) -> Sequence[missing_tools.CheckTools]:
    """Return each check of the whole plan, with the tools that it lacks."""
    with open_session(replace(request, no_stamp=True, everything=True)) as session:
        return missing_tools.tools_of(session, planner.make_plan(session))


def init(folder: Path, listener: Listener = _SILENT) -> Sequence[starter_files.StarterFile]:
    """Write a starter config and lenses where there are none, and return all three.

    For the bars it runs the project's checks.
    """
    request = Request(folder, no_epic=True, no_stamp=True, everything=True)
    with open_session(request) as session:
        checks = planner.plan_for(session, session.snapshot.tree, session.config).checks
        root, existing = session.repository.root, starter_files.existing_files(session)
    rows = starter_bars.StarterRows([], [])
    if checks and not existing["quality.md"]:
        tried = starter_bars.candidates(checks)
        with tempfile.TemporaryDirectory() as out:
            request = replace(request, out=Path(out).resolve())
            gates = run(request, starter_bars.trial_workspace(tried), listener).run.gates
        rows = starter_bars.rows_from(tried, gates)
    return starter_files.write_missing(root, existing, checks, rows)


def _run_report(session: Session, finished: Run) -> RunReport:
    workspace = session.workspace
    return RunReport(finished, session.repository.root, workspace.out, workspace.parting_words())


def _guard_findings(session: Session) -> list[Finding]:
    context = guard_context.GuardContext(session, previous=session.workspace.previous() or ())
    found = guard_context.apply_rules(session.host.guard_rules, context)
    for name, why in session.host.broken.items():
        found.append(guard_context.plugin_failure(f"plugin `{name}`", why))
    accepted = acceptances.accepted_in(session.repository, session.request.accept)
    return acceptances.waive(found, accepted)


def _known_findings(session: Session) -> Iterator[Finding]:
    """Yield those of the stored verdicts, and only then run the guard for its own."""
    last = last_run.load_verdict(session.repository)
    verdicts = [last] if last else []
    # Plugins' commands keep their verdicts in folders of their own.
    for path in sorted((session.repository.root / DEFAULT_OUT).glob("*/**/verdict.json")):
        verdicts.append(read_record(path, Verdict))
    for verdict in verdicts:
        yield from (*verdict.findings, *verdict.notes)
    yield from _guard_findings(session)
