"""Which tasks `verify` is about, and the commands that each must pass."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from validate_core.api import InputError, Line, did_you_mean
from validate_plugins.claims.board import linting, values, waves
from validate_plugins.claims.board.model import DROPPED, Board, Command, Task


@dataclass(frozen=True)
class Selection:
    board: Board
    tasks: tuple[Task, ...]
    is_milestone: bool

    @property
    def shared(self) -> tuple[Command, ...]:
        """The global commands, where they are to run."""
        return self.board.commands if self.is_milestone else ()

    def commands_of(self, task: Task) -> tuple[Command, ...]:
        """A milestone's gate answers for the global commands too."""
        return task.commands + (self.shared if task.is_gate else ())


def select(board: Board, ids: Sequence[str], milestone: str | None) -> Selection:
    if ids:
        chosen = [_task(name.strip(), board) for given in ids for name in given.split(",")]
    elif milestone is not None:
        chosen = _of_milestone(values.milestone_in(milestone), board)
    else:
        chosen = [task for task in board.tasks.values() if task.status in ("done", "validating")]
    if not chosen:
        cause = "nothing to verify: no task is `done` or `validating`. Give --task or --milestone"
        raise InputError(cause, board.file.name)
    wanted = {each.id for task in chosen for each in _with_descendants(task, board)}
    tasks = tuple(task for task in board.tasks.values() if task.id in wanted)
    unread: list[Line] = [entry for task in tasks for entry in task.prose]
    for entry in (*unread, *(board.prose if milestone else ())):
        raise InputError(linting.not_a_command(entry.text), board.file.name, entry.line)
    return Selection(board, tasks, bool(milestone))


def _task(name: str, board: Board) -> Task:
    for task in board.tasks.values():
        if task.id.upper() == name.upper():
            return task
    raise InputError(
        f"there is no task `{name}`; {did_you_mean(name, board.tasks)}", board.file.name
    )


def _of_milestone(name: str, board: Board) -> list[Task]:
    live = [task for task in board.milestones.get(name, ()) if task.status not in DROPPED]
    if not live:
        raise InputError(waves.no_such_milestone(name, board), board.file.name)
    return live


def _with_descendants(task: Task, board: Board) -> Iterator[Task]:
    yield task
    for child in board.live_children(task):
        yield from _with_descendants(child, board)
