"""What a run tells the outside: its plan first, and at the end its verdict, stamp and reports."""

from __future__ import annotations

import contextlib
from dataclasses import replace

from validate_core.host.registry import PLUGIN_FAULTS, describe_fault
from validate_core.outputs import artifacts, last_run
from validate_core.records.run import Plan, Run, Scope
from validate_core.session import Session
from validate_core.system import signals
from validate_core.system.state import write_json


def publish_plan(session: Session, scope: Scope, plan: Plan) -> None:
    """Write the plan. From here until the run ends, `validate status` has no verdict."""
    artifacts.write_plan(session.repository, session.workspace.out, scope, plan)
    if session.workspace.sets_status:
        last_run.save(session.repository, session.workspace.out)


def publish_verdict(session: Session, run: Run) -> Run:
    """Write, stamp and report the verdict. Return the run as it was published."""
    workspace = session.workspace
    if workspace.sets_status:
        signals.ignore_next_signal()
    with session.recording_outputs():
        artifacts.write_verdict(workspace.out, run)
        run = _stamp(session, run)
        _save_as_last(session, run)
        run = _report(session, run)
        workspace.close(run)
    return run


def _stamp(session: Session, run: Run) -> Run:
    if run.verdict.verdict is None:
        return run
    stamped = session.workspace.stamp(run)
    verdict = replace(run.verdict, stamped=stamped.stamped, escalate=stamped.escalate)
    write_json(session.workspace.out / "verdict.json", verdict)
    return replace(run, verdict=verdict)


def _save_as_last(session: Session, run: Run) -> None:
    if session.workspace.sets_status:
        out, plain = session.workspace.out, session.request.is_plain
        last_run.save(session.repository, out, run.results, plain=plain)


def _report(session: Session, run: Run) -> Run:
    """Call each reporter. One that fails costs its report, never the verdict."""
    errors = []
    for reporter in session.host.reporters:
        try:
            reporter.report(run, session.repository.root, session.workspace.out)
            if session.workspace.sets_status:
                reporter.publish(run, session.request, session.repository)
        except PLUGIN_FAULTS as error:
            # Safe: the verdict is already written, and the failure is shown with it.
            errors.append(f"the reporter `{reporter.name}` failed: {describe_fault(error)}")
    if errors:
        run = replace(run, verdict=replace(run.verdict, errors=(*run.verdict.errors, *errors)))
        # Safe: what stays on disk is the same verdict, less these errors.
        with contextlib.suppress(OSError):
            write_json(session.workspace.out / "verdict.json", run.verdict)
            _save_as_last(session, run)
    return run
