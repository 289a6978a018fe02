"""The selected tasks as a workspace of the pipeline: a check for a command, a bar for a task."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from validate_core.api import (
    Bar,
    Change,
    Check,
    Config,
    Finding,
    Plan,
    Scope,
    Tree,
    TypedFile,
    Workspace,
)
from validate_plugins.claims.board import lint
from validate_plugins.claims.board.model import Board, TaskCommand
from validate_plugins.claims.board.parser import read_board
from validate_plugins.claims.board.runner import TaskRunner
from validate_plugins.claims.board.selection import TaskSelection
from validate_plugins.claims.workspace import (
    ClaimsWorkspace,
    loosening_finding,
    read_at_base,
    tree_findings,
)


def workspace_for(given: TaskSelection) -> type[Workspace]:
    class BoundWorkspace(_BoardWorkspace):
        selection = given

    return BoundWorkspace


class _BoardWorkspace(ClaimsWorkspace):
    name = "board"
    selection: ClassVar[TaskSelection]

    #: The board as the base has it.
    _before: Board | None = None

    @property
    def out(self) -> Path:
        return self.repository.root / ".validate/board"

    def scope(self, change: Change) -> Scope:
        name = self.selection.board.file.name
        if name in change.paths:
            self._before = read_at_base(
                change, name, lambda tree, old: read_board(TypedFile(tree.read_bytes(old), old))
            )
        return super().scope(change)

    def configure(self, config: Config, tree: Tree) -> Config:
        checks = tuple(_checks(self.selection).values())
        return replace(config, detect=False, surface=None, checks=checks)

    def bars(self, config: Config, tree: Tree) -> Sequence[Bar]:
        selection, checks = self.selection, _checks(self.selection)
        return [
            Bar(
                task.id,
                "gate",
                task.id,
                "its commands succeed",
                selection.board.place(task.line_of("Status")),
                ", ".join(f"`{checks[command.text].check_id}`" for command in commands),
            )
            for task in selection.tasks
            if (commands := selection.commands_of(task))
        ]

    def amend(self, plan: Plan, tree: Tree) -> Plan:
        selection, board = self.selection, self.selection.board
        unproven = [
            lint.no_commands(task, board)
            for task in selection.tasks
            if not (selection.commands_of(task) or board.live_children(task))
        ]
        dropped = _dropped_commands(self._before, selection) if self._before else ()
        return replace(plan, findings=(*tree_findings(plan), *unproven, *dropped))


def _dropped_commands(before: Board, selection: TaskSelection) -> Iterator[Finding]:
    """A task must not become done by losing the command that it fails."""
    board = selection.board
    pairs = [
        (task.id, old.commands, task.commands, task.line_of("Validation Commands"))
        for task in selection.tasks
        if (old := before.tasks.get(task.id))
    ]
    if selection.is_milestone:
        pairs.append(("the global list", before.commands, board.commands, board.commands_line))
    for owner, was, now, line in pairs:
        kept = [command.text for command in now]
        for lost in (command.text for command in was if command.text not in kept):
            message = f"{owner} no longer has the command `{lost}`, which it has at the base"
            yield loosening_finding("command-dropped", message, board.place(line), *kept)


def _checks(selection: TaskSelection) -> dict[str, Check]:
    """By command: one that several tasks list runs once."""
    lists: list[tuple[str, Sequence[TaskCommand]]] = [(t.id, t.commands) for t in selection.tasks]
    checks: dict[str, Check] = {}
    for owner, commands in [*lists, ("global", selection.shared)]:
        for number, (text, line) in enumerate(commands, 1):
            name = f"{re.sub(r'[.]', '_', owner)[:100]}.{number}"
            place = selection.board.place(line)
            check = Check(
                name,
                TaskRunner.name,
                command=text,
                tool="command",
                reason="the board lists it",
                declared_at=place,
            )
            checks.setdefault(text, check)
    return checks
