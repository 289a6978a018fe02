"""`validate board verify`: select, run, write, show."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from validate_core.api import Repository, Request, Run, print_json, run_validation, say, to_data
from validate_plugins.claims.board.model import BoardTask
from validate_plugins.claims.board.parser import open_board
from validate_plugins.claims.board.selection import TaskSelection, select
from validate_plugins.claims.board.workspace import workspace_for
from validate_plugins.claims.board.write_back import splices_for
from validate_plugins.claims.options import resolve_path
from validate_plugins.claims.workspace import overruling_findings


def verify_board(
    request: Request, given: Path, ids: Sequence[str], milestone: str | None, write: bool
) -> int:
    path = resolve_path(given, Repository.containing(request.folder))
    selection = select(open_board(path), ids, milestone)
    run = run_validation(request, workspace_for(selection), show=not request.as_json)
    met = {gate.id for gate in run.gates if gate.status == "met"}
    passed = {task.id: _passed(task, selection, met) for task in selection.tasks}
    decided = {
        name: has_passed for name, has_passed in passed.items() if _is_decided(has_passed, run)
    }
    if write:
        selection.board.file.write(path, splices_for(selection, decided))
    statuses = {
        name: "done" if has_passed else "repair_needed" for name, has_passed in decided.items()
    }
    if request.as_json:
        tasks = [
            {"id": task.id, "claimed": task.status, "status": statuses.get(task.id)}
            for task in selection.tasks
        ]
        print_json({**to_data(run.verdict), "tasks": tasks})
    else:
        say("")
        for task in selection.tasks:
            say(_outcome(task, statuses.get(task.id), write))
    return run.verdict.exit_code


def _passed(task: BoardTask, selection: TaskSelection, met: set[str]) -> bool:
    children = selection.board.live_children(task)
    own = task.id in met if selection.commands_of(task) else bool(children)
    return own and all(_passed(child, selection, met) for child in children)


def _is_decided(passed: bool, run: Run) -> bool:
    """A pass counts for nothing while the change is suspected of having gamed it."""
    if not passed:
        return run.verdict.verdict is not None
    return not overruling_findings(run)


def _outcome(task: BoardTask, status: str | None, write: bool) -> str:
    if status is None:
        return f"{task.id}: undecided until the findings above are cleared"
    if status == task.status or not task.status:
        return f"{task.id}: {status}" + " is upheld" * (status == task.status == "done")
    return f"{task.id}: {task.status} {'is now' if write else 'should be'} {status}"
