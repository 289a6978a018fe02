"""What is missing or out of order on a board. Pure."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import Finding, Outline, fingerprint
from validate_plugins.claims.board import waves
from validate_plugins.claims.board.model import DROPPED, UNDER_WAY, Board, Task
from validate_plugins.claims.board.values import is_filled

_BEGUN = (*UNDER_WAY, "done", "failed")
_LONGEST_CHAIN = 2


def findings_of(board: Board) -> list[Finding]:
    order, cycles = waves.order_and_cycles(board)
    found = []
    for cycle in cycles:
        line, said = board.tasks[cycle[0]].line_of("Depends On"), waves.circular(cycle, board)
        found.append(finding(board, "dependency-cycle", cycle[0], line, said))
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


def no_commands(task: Task, board: Board) -> Finding:
    said = f"{task.id} has no Validation Commands, so nothing can show that it is done"
    return finding(board, "no-commands", task.id, task.line_of("Validation Commands"), said)


def not_a_command(text: str) -> str:
    return f'"{text}" is no command; put the command in backticks'


def _unknown_names(task: Task, board: Board) -> Iterator[Finding]:
    named = [("dependency", "depends on", name, line) for name, line in task.dependencies]
    if task.parent:
        named.append(("parent", "has the parent", task.parent, task.line_of("Parent")))
    for what, verb, name, line in named:
        if name not in board.tasks:
            said = f"{task.id} {verb} `{name}`, which is no task"
            yield finding(board, f"unknown-{what}", task.id, line, said)


def _false_done(task: Task, board: Board) -> Iterator[Finding]:
    if task.status != "done":
        return
    line = task.line_of("Status")
    if task.id not in board.children and not is_filled(task.fields.get("Done Evidence")):
        said = f"{task.id} is done, but has no Done Evidence"
        yield finding(board, "done-without-evidence", task.id, line, said)
    if undone := board.undone(board.needed_by(task)):
        said = f"{task.id} is done before its dependencies: {board.described(undone)}"
        yield finding(board, "done-before-dependency", task.id, line, said)
    if undone := board.undone(board.live_children(task)):
        said = f"{task.id} is done before its children: {board.described(undone)}"
        yield finding(board, "done-before-children", task.id, line, said)


def _gaps(task: Task, board: Board) -> Iterator[Finding]:
    """A parent needs no criteria or commands of its own."""
    for entry in task.prose:
        yield finding(board, "not-a-command", task.id, entry.line, not_a_command(entry.text))
    if task.id in board.children:
        return
    if not is_filled(task.fields.get("Acceptance Criteria")):
        said = f"{task.id} has no Acceptance Criteria"
        yield finding(board, "no-criteria", task.id, task.line_of("Acceptance Criteria"), said)
    if not task.commands:
        yield no_commands(task, board)


def _board_gaps(board: Board) -> Iterator[Finding]:
    active = board.active
    if active and active.text and active.text not in board.milestones:
        said = waves.no_such_milestone(active.text, board)
        yield finding(board, "unknown-milestone", active.text, active.line, said)
    for entry in board.prose:
        yield finding(board, "not-a-command", "global", entry.line, not_a_command(entry.text))


def _early_milestones(board: Board) -> Iterator[Finding]:
    """A milestone with no gate task has passed when all its tasks are done."""
    last, undone = "", list[Task]()
    for name, tasks in board.milestones.items():
        live = [task for task in tasks if task.status not in DROPPED]
        if not (name and live):
            continue
        begun = [t for t in live if t.status in _BEGUN and t.id not in board.children]
        early = f"before the gate of {last} passed: {board.described(undone)}"
        if undone and begun:
            said, line = f"{name} has begun ({board.described(begun)})", begun[0].line_of("Status")
            yield finding(board, "milestone-before-gate", begun[0].id, line, f"{said} {early}")
        elif undone and board.active and board.active.text == name:
            said = f"{name} is the active milestone {early}"
            yield finding(board, "milestone-before-gate", name, board.active.line, said)
        own = [task for task in live if not _reaches_beyond(task, board)]
        last, undone = name, board.undone([task for task in own if task.is_gate] or own)


def _reaches_beyond(task: Task, board: Board) -> bool:
    """A parent of the whole feature can't be done within its own milestone."""
    return any(child.milestone != task.milestone for child in board.children.get(task.id, ()))


def _chains(board: Board, order: Sequence[str]) -> Iterator[Finding]:
    """The longest of each milestone. A gate comes last by its nature, so it is no link."""
    lengths: dict[str, int] = {}
    before: dict[str, str | None] = {}
    for task in map(board.tasks.__getitem__, order):
        if not task.is_gate and task.status not in DROPPED:
            links = (t.id for t in board.needed_by(task) if t.milestone == task.milestone)
            link = max((n for n in links if n in lengths), key=lengths.__getitem__, default=None)
            before[task.id], lengths[task.id] = link, 1 + lengths.get(link or "", 0)
    for name, tasks in board.milestones.items():
        end = max(tasks, key=lambda task: lengths.get(task.id, 0))
        if lengths.get(end.id, 0) > _LONGEST_CHAIN:
            chain = [end.id]
            while link := before[chain[-1]]:
                chain.append(link)
            said = f"a serial chain of {len(chain)} tasks in {name or 'the board'}: "
            said += " → ".join(reversed(chain))
            note = finding(board, "serial-chain", end.id, end.line_of("Depends On"), said)
            yield replace(note, blocks=False)
