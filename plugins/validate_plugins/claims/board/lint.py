"""What is missing or out of order on a board. Pure."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import Finding, Outline, fingerprint
from validate_plugins.claims.board import waves
from validate_plugins.claims.board.field_values import is_filled
from validate_plugins.claims.board.model import DROPPED, UNDER_WAY, Board, BoardTask

_BEGUN = (*UNDER_WAY, "done", "failed")
_MAX_CHAIN = 2


def findings_of(board: Board) -> list[Finding]:
    order, cycles = waves.order_and_cycles(board)
    found = []
    for cycle in cycles:
        line, message = (
            board.tasks[cycle[0]].line_of("Depends On"),
            waves.describe_cycle(cycle, board),
        )
        found.append(finding(board, "dependency-cycle", cycle[0], line, message))
    for task in board.tasks.values():
        found += _unknown_names(task, board)
        if task.status not in DROPPED:
            found += [*_false_done(task, board), *_gaps(task, board)]
    found += [*_board_gaps(board), *_early_milestones(board), *_chains(board, order)]
    return sorted(found, key=lambda each: int(each.location.rpartition(":")[2]))


def lines_of(found: Sequence[Finding]) -> Iterator[str]:
    for each in found:
        yield f"{each.location}: {'' if each.blocks else 'note: '}{each.citation} [{each.kind}]"
    blocking = sum(each.blocks for each in found)
    yield f"{Outline.count(blocking, 'finding')}, {Outline.count(len(found) - blocking, 'note')}"


def finding(board: Board, kind: str, name: str, line: int, citation: str) -> Finding:
    return Finding(kind, name, citation, board.place(line), fingerprint(kind, name, citation))


def no_commands(task: BoardTask, board: Board) -> Finding:
    message = f"{task.id} has no Validation Commands, so nothing can show that it is done"
    return finding(board, "no-commands", task.id, task.line_of("Validation Commands"), message)


def not_a_command(text: str) -> str:
    return f'"{text}" is no command; put the command in backticks'


def _unknown_names(task: BoardTask, board: Board) -> Iterator[Finding]:
    named = [("dependency", "depends on", name, line) for name, line in task.dependencies]
    if task.parent:
        named.append(("parent", "has the parent", task.parent, task.line_of("Parent")))
    for what, verb, name, line in named:
        if name not in board.tasks:
            message = f"{task.id} {verb} `{name}`, which is no task"
            yield finding(board, f"unknown-{what}", task.id, line, message)


def _false_done(task: BoardTask, board: Board) -> Iterator[Finding]:
    if task.status != "done":
        return
    line = task.line_of("Status")
    if task.id not in board.children and not is_filled(task.fields.get("Done Evidence")):
        message = f"{task.id} is done, but has no Done Evidence"
        yield finding(board, "done-without-evidence", task.id, line, message)
    if undone := board.undone(board.dependencies_of(task)):
        message = f"{task.id} is done before its dependencies: {board.describe_statuses(undone)}"
        yield finding(board, "done-before-dependency", task.id, line, message)
    if undone := board.undone(board.live_children(task)):
        message = f"{task.id} is done before its children: {board.describe_statuses(undone)}"
        yield finding(board, "done-before-children", task.id, line, message)


def _gaps(task: BoardTask, board: Board) -> Iterator[Finding]:
    """A parent needs no criteria or commands of its own."""
    for entry in task.prose:
        yield finding(board, "not-a-command", task.id, entry.line, not_a_command(entry.text))
    if task.id in board.children:
        return
    if not is_filled(task.fields.get("Acceptance Criteria")):
        message = f"{task.id} has no Acceptance Criteria"
        yield finding(board, "no-criteria", task.id, task.line_of("Acceptance Criteria"), message)
    if not task.commands:
        yield no_commands(task, board)


def _board_gaps(board: Board) -> Iterator[Finding]:
    active = board.active
    if active and active.text and active.text not in board.milestones:
        message = waves.no_such_milestone(active.text, board)
        yield finding(board, "unknown-milestone", active.text, active.line, message)
    for entry in board.prose:
        yield finding(board, "not-a-command", "global", entry.line, not_a_command(entry.text))


def _early_milestones(board: Board) -> Iterator[Finding]:
    """A milestone with no gate task has passed when all its tasks are done."""
    last, undone = "", list[BoardTask]()
    for name, tasks in board.milestones.items():
        live = [task for task in tasks if task.status not in DROPPED]
        if not (name and live):
            continue
        begun = [t for t in live if t.status in _BEGUN and t.id not in board.children]
        early = f"before the gate of {last} passed: {board.describe_statuses(undone)}"
        if undone and begun:
            message, line = (
                f"{name} has begun ({board.describe_statuses(begun)})",
                begun[0].line_of("Status"),
            )
            yield finding(board, "milestone-before-gate", begun[0].id, line, f"{message} {early}")
        elif undone and board.active and board.active.text == name:
            message = f"{name} is the active milestone {early}"
            yield finding(board, "milestone-before-gate", name, board.active.line, message)
        own = [task for task in live if not _reaches_beyond(task, board)]
        last, undone = name, board.undone([task for task in own if task.is_gate] or own)


def _reaches_beyond(task: BoardTask, board: Board) -> bool:
    """A parent of the whole feature can't be done within its own milestone."""
    return any(child.milestone != task.milestone for child in board.children.get(task.id, ()))


def _chains(board: Board, order: Sequence[str]) -> Iterator[Finding]:
    """The longest of each milestone. A gate comes last by its nature, so it is no link."""
    lengths: dict[str, int] = {}
    before: dict[str, str | None] = {}
    for task in map(board.tasks.__getitem__, order):
        if not task.is_gate and task.status not in DROPPED:
            links = (t.id for t in board.dependencies_of(task) if t.milestone == task.milestone)
            link = max((n for n in links if n in lengths), key=lengths.__getitem__, default=None)
            before[task.id], lengths[task.id] = link, 1 + lengths.get(link or "", 0)
    for name, tasks in board.milestones.items():
        end = max(tasks, key=lambda task: lengths.get(task.id, 0))
        if lengths.get(end.id, 0) > _MAX_CHAIN:
            chain = [end.id]
            while link := before[chain[-1]]:
                chain.append(link)
            message = f"a serial chain of {len(chain)} tasks in {name or 'the board'}: "
            message += " → ".join(reversed(chain))
            note = finding(board, "serial-chain", end.id, end.line_of("Depends On"), message)
            yield replace(note, blocks=False)
