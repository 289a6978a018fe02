"""A board, its tasks, and what follows from their statuses."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from validate_core.api import Field, Line, TypedFile

#: Tasks that will never be done, and that no parent or milestone waits for.
DROPPED = ("abandoned", "redesigned")
UNDER_WAY = ("running", "validating", "repair_needed")


class TaskCommand(NamedTuple):
    text: str
    line: int


class TaskDependency(NamedTuple):
    #: A task's id, or what was typed if there is no such task.
    id: str
    line: int


@dataclass(frozen=True)
class BoardTask:
    id: str
    line: int
    title: str
    milestone: str
    layer: str | None
    #: As written. `Board.status_of` has a parent's real one.
    status: str
    #: A task's id, or what looks like one.
    parent: str | None
    dependencies: tuple[TaskDependency, ...]
    #: The files and folders that its Expected Output names.
    writes: tuple[str, ...]
    commands: tuple[TaskCommand, ...]
    #: The lines under Validation Commands that hold no command.
    prose: tuple[Line, ...]
    fields: Mapping[str, Field]

    def line_of(self, label: str) -> int:
        return self.fields[label].head.line if label in self.fields else self.line

    @property
    def is_gate(self) -> bool:
        named = re.search(r"(?<![a-z])gate(?![a-z])", self.id.lower())
        return bool(
            named or re.search(r"(milestone|integration|\bm\d\w*) gate\b", self.title.lower())
        )


@dataclass(frozen=True)
class Board:
    file: TypedFile
    tasks: Mapping[str, BoardTask]
    #: The Active Milestone, with its id as the text; None if the board has none.
    active: Line | None
    active_layer: str | None
    commands: tuple[TaskCommand, ...]
    prose: tuple[Line, ...]
    #: Of the heading above the global commands.
    commands_line: int

    def place(self, line: int) -> str:
        return f"{self.file.name}:{line}"

    @functools.cached_property
    def children(self) -> Mapping[str, Sequence[BoardTask]]:
        """Of each task that has any."""
        children: dict[str, list[BoardTask]] = {}
        for task in self.tasks.values():
            if task.parent and task.parent in self.tasks:
                children.setdefault(task.parent, []).append(task)
        return children

    @functools.cached_property
    def milestones(self) -> Mapping[str, Sequence[BoardTask]]:
        """By their numbers if all have one, else as the board first names them."""
        found: dict[str, list[BoardTask]] = {}
        for task in self.tasks.values():
            found.setdefault(task.milestone, []).append(task)
        if all(re.match(r"M[0-9]", name) for name in found if name):
            return {name: found[name] for name in sorted(found, key=_in_natural_order)}
        return found

    def status_of(self, task: BoardTask) -> str:
        if task.id not in self.children or task.status in DROPPED:
            return task.status
        statuses = {self.status_of(child) for child in self.live_children(task)}
        for deciding in ("blocked", "failed"):
            if deciding in statuses:
                return deciding
        if statuses <= {"done"}:
            return "done" if statuses else "abandoned"
        return "running" if statuses & {"done", *UNDER_WAY} else "planned"

    def live_children(self, task: BoardTask) -> list[BoardTask]:
        return [child for child in self.children.get(task.id, ()) if child.status not in DROPPED]

    def undone(self, tasks: Iterable[BoardTask]) -> list[BoardTask]:
        return [task for task in tasks if self.status_of(task) != "done"]

    def dependencies_of(self, task: BoardTask) -> list[BoardTask]:
        """Those of its dependencies that are on the board."""
        return [self.tasks[each.id] for each in task.dependencies if each.id in self.tasks]

    def describe_statuses(self, tasks: Sequence[BoardTask]) -> str:
        named = ", ".join(f"{task.id} is {self.status_of(task)}" for task in tasks[:5])
        return named + (f", and {len(tasks) - 5} more" if tasks[5:] else "")


def _in_natural_order(name: str) -> list[tuple[int, str]]:
    return [(int(number), rest) for number, rest in re.findall(r"([0-9]{1,9})(\D*)", name)]
