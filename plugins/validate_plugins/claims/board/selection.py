"""Which tasks `verify` is about, and the commands that each must pass."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from validate_core.api import InputError, Line, did_you_mean
from validate_plugins.claims.board import field_values, lint, waves
from validate_plugins.claims.board.model import DROPPED, Board, BoardTask, TaskCommand


@dataclass(frozen=True)
class TaskSelection:
    board: Board
    tasks: tuple[BoardTask, ...]
    is_milestone: bool

    @property
    def shared(self) -> tuple[TaskCommand, ...]:
        """The global commands, where they are to run."""
        return self.board.commands if self.is_milestone else ()

    def commands_of(self, task: BoardTask) -> tuple[TaskCommand, ...]:
        """A milestone's gate answers for the global commands too."""
        return task.commands + (self.shared if task.is_gate else ())


def select(board: Board, ids: Sequence[str], milestone: str | None) -> TaskSelection:
    if ids:
        chosen = [_task(name.strip(), board) for given in ids for name in given.split(",")]
    elif milestone is not None:
        chosen = _of_milestone(field_values.milestone_in(milestone), board)
    else:
        chosen = [task for task in board.tasks.values() if task.status in ("done", "validating")]
    if not chosen:
        cause = "nothing to verify: no task is `done` or `validating`. Give --task or --milestone"
        raise InputError(cause, board.file.name)
    wanted = {each.id for task in chosen for each in _with_descendants(task, board)}
    tasks = tuple(task for task in board.tasks.values() if task.id in wanted)
    unread: list[Line] = [entry for task in tasks for entry in task.prose]
    for entry in (*unread, *(board.prose if milestone else ())):
        raise InputError(lint.not_a_command(entry.text), board.file.name, entry.line)
    return TaskSelection(board, tasks, bool(milestone))


def _task(name: str, board: Board) -> BoardTask:
    for task in board.tasks.values():
        if task.id.upper() == name.upper():
            return task
    raise InputError(
        f"there is no task `{name}`; {did_you_mean(name, board.tasks)}", board.file.name
    )


def _of_milestone(name: str, board: Board) -> list[BoardTask]:
    live = [task for task in board.milestones.get(name, ()) if task.status not in DROPPED]
    if not live:
        raise InputError(waves.no_such_milestone(name, board), board.file.name)
    return live


def _with_descendants(task: BoardTask, board: Board) -> Iterator[BoardTask]:
    yield task
    for child in board.live_children(task):
        yield from _with_descendants(child, board)
