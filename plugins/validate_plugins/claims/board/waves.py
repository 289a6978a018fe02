"""The order of a board's tasks: what can start now, and all waves."""

from __future__ import annotations

import graphlib
import itertools
from collections.abc import Sequence

from validate_core.api import InputError, did_you_mean, globs
from validate_plugins.claims.board.model import Board, BoardTask


def next_wave(board: Board) -> tuple[list[BoardTask], dict[str, str]]:
    """The tasks that can start, and why each other `ready` one can't."""
    milestone = _active_milestone(board)
    wave: list[BoardTask] = []
    held = {}
    for task in board.tasks.values():
        if board.status_of(task) == "ready":
            if reason := _reason_to_hold(task, milestone, wave, board):
                held[task.id] = reason
            else:
                wave.append(task)
    return wave, held


def _active_milestone(board: Board) -> str:
    if board.active is None and len(board.milestones) == 1:
        return next(iter(board.milestones))
    if board.active is None:
        raise InputError("no `**Active Milestone:**` under `## Board State`", board.file.name, 1)
    name = board.active.text
    if name and name not in board.milestones:
        raise InputError(no_such_milestone(name, board), board.file.name, board.active.line)
    return name


def no_such_milestone(name: str, board: Board) -> str:
    return f"no task is in the milestone `{name}`; {did_you_mean(name, board.milestones)}"


def _reason_to_hold(
    task: BoardTask, milestone: str, wave: Sequence[BoardTask], board: Board
) -> str | None:
    if task.milestone != milestone:
        return f"is not in the active milestone, {milestone or 'none'}"
    if None not in (task.layer, board.active_layer) and task.layer != board.active_layer:
        return f"is not in the active layer, {board.active_layer}"
    if unknown := [each.id for each in task.dependencies if each.id not in board.tasks]:
        return f"depends on `{unknown[0]}`, which is no task"
    if undone := board.undone(board.dependencies_of(task)):
        return f"waits for a dependency: {board.describe_statuses(undone)}"
    return _write_conflict(task, wave)


def _write_conflict(task: BoardTask, wave: Sequence[BoardTask]) -> str | None:
    for other in wave:
        for ours, theirs in itertools.product(task.writes, other.writes):
            if _covers(ours, theirs) or _covers(theirs, ours):
                return f"writes `{ours}`, and {other.id} writes `{theirs}`"
    return None


def _covers(name: str, path: str) -> bool:
    is_within = f"{path.rstrip('/')}/".startswith(f"{name.rstrip('/')}/")
    return is_within or ("*" in name and globs.matches_loosely(path, name))


def waits_for(board: Board) -> dict[str, list[str]]:
    """A task waits for its dependencies, and a parent also for its children."""
    return {
        task.id: [
            each.id for each in (*board.dependencies_of(task), *board.children.get(task.id, ()))
        ]
        for task in board.tasks.values()
    }


def order_and_cycles(board: Board) -> tuple[list[str], list[list[str]]]:
    """The ids with each after all that it waits for, once every cycle that is found is cut."""
    graph, cycles = waits_for(board), list[list[str]]()
    while True:
        try:
            return list(graphlib.TopologicalSorter(graph).static_order()), cycles
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
            cycles.append(cycle)
            graph[cycle[0]] = [name for name in graph[cycle[0]] if name != cycle[1]]


def describe_cycle(cycle: Sequence[str], board: Board) -> str:
    has_child = any(board.tasks[then].parent == name for name, then in itertools.pairwise(cycle))
    why = " (a parent waits for its children)" if has_child else ""
    return f"circular dependencies: {' → '.join(cycle)}{why}"


def all_waves(board: Board) -> list[list[BoardTask]]:
    """Milestone by milestone. A parent stands with its last child."""
    order, cycles = order_and_cycles(board)
    if cycles:
        line = board.tasks[cycles[0][0]].line_of("Depends On")
        raise InputError(describe_cycle(cycles[0], board), board.file.name, line)
    ranks = {name: rank for rank, name in enumerate(board.milestones)}
    slots: dict[str, tuple[int, int]] = {}
    waves: dict[tuple[int, int], list[BoardTask]] = {}
    for task in map(board.tasks.__getitem__, order):
        after = [(slots[each.id][0], slots[each.id][1] + 1) for each in board.dependencies_of(task)]
        beside = [slots[child.id] for child in board.children.get(task.id, ())]
        slot = max([(ranks[task.milestone], 0), *after, *beside])
        while not beside and _write_conflict(task, waves.get(slot, ())):
            slot = (slot[0], slot[1] + 1)
        slots[task.id] = slot
        waves.setdefault(slot, []).append(task)
    return [sorted(waves[slot], key=lambda task: task.line) for slot in sorted(waves)]
