"""Finds the statements that a change moved from somewhere else.

Each removed statement explains only one that was written, so a copy stays new.
"""

from __future__ import annotations

import itertools
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from validate_core.change.code.edit import FileEdit, paired_in_order
from validate_core.change.code.statement import Statement

# Less than this, taken out of its function, may be common lines that happen to match.
_MIN_LINES = 3
_MIN_LETTERS = 50
_MIN_BODY_LETTERS = 20
#: How many equal statements are tried as the source of a run, which keeps the time linear.
#: Safe: code whose source is not found counts as new.
_MAX_TRIES = 8


class _Position(NamedTuple):
    """A statement of one side of an edit."""

    edit: FileEdit
    position: int


class _Side:
    """The statements, of all the edits, that no move has explained so far."""

    def __init__(self, edits: Sequence[FileEdit], *, is_now: bool) -> None:
        self.open: dict[_Position, Statement] = {}
        #: Each function or unindented statement that differs, with what differs inside it.
        self.units: dict[_Position, list[_Position]] = {}
        for edit in edits:
            version, differing = (
                (edit.after, edit.written) if is_now else (edit.before, edit.removed)
            )
            for position in sorted(differing):
                place, head = _Position(edit, position), _Position(edit, version.heads[position])
                self.open[place] = version.statements[position]
                if head in self.open:
                    self.units.setdefault(head, []).append(place)

    def keyed(self, head: _Position) -> list[tuple[int, Hashable]]:
        statements = ((place.position, self.open[place]) for place in self.units[head])
        return [(position, (each.depth, each.tokens)) for position, each in statements]

    def whole_text(self, head: _Position) -> Hashable:
        return tuple(key for _, key in self.keyed(head))

    def header(self, head: _Position) -> Hashable:
        return self.open[head].tokens

    def name(self, head: _Position) -> Hashable:
        return self.open[head].name

    def body(self, head: _Position) -> Hashable:
        inner = [self.open[place] for place in self.units[head][1:]]
        is_distinctive = self.open[head].name and _letters(inner) >= _MIN_BODY_LETTERS
        return tuple((each.depth, each.tokens) for each in inner) if is_distinctive else ()


def moved_in(edits: Sequence[FileEdit]) -> set[tuple[str, int]]:
    """Return the paths and positions of the statements that moved, in or between `edits`."""
    old, new = _Side(edits, is_now=False), _Side(edits, is_now=True)
    written = set(new.open)
    for key_of in (_Side.whole_text, _Side.header, _Side.name, _Side.body):
        _match_units(old, new, key_of)
    _match_runs(old, new)
    return {(place.edit.path, place.position) for place in written.difference(new.open)}


def _match_units(old: _Side, new: _Side, key_of: Callable[[_Side, _Position], Hashable]) -> None:
    """Match whole functions by `key_of`, so that only the edits inside them stay new."""
    sources: dict[Hashable, deque[_Position]] = defaultdict(deque)
    for head in old.units:
        sources[key_of(old, head)].append(head)
    for head in list(new.units):
        key = key_of(new, head)
        if not (key and sources.get(key)):
            continue
        source = sources[key].popleft()
        pairs = list(paired_in_order(old.keyed(source), new.keyed(head)))
        if 2 * len(pairs) < min(len(old.units[source]), len(new.units[head])):
            # Another function of the same name.
            continue
        for now, then in pairs:
            del new.open[_Position(head.edit, now)], old.open[_Position(source.edit, then)]
        del new.units[head], old.units[source]


def _match_runs(old: _Side, new: _Side) -> None:
    """Match runs of statements that moved together, as into an extracted function."""
    sources: dict[Hashable, deque[_Position]] = defaultdict(deque)
    for place, statement in old.open.items():
        sources[statement.tokens].append(place)
    # The rarest statements show best where their neighbours come from.
    seeds = sorted(new.open, key=lambda place: len(sources[new.open[place].tokens]))
    for seed in (place for place in seeds if place in new.open):
        candidates = sources[new.open[seed].tokens]
        while candidates and candidates[0] not in old.open:
            candidates.popleft()
        tried = itertools.islice(candidates, _MAX_TRIES)
        runs = (list(_run_around(seed, source, old, new)) for source in tried if source in old.open)
        run = max(runs, key=len, default=[])
        if _is_distinctive([new.open[now] for now, _ in run]):
            for now, then in run:
                del new.open[now], old.open[then]


def _run_around(
    seed: _Position, source: _Position, old: _Side, new: _Side
) -> Iterator[tuple[_Position, _Position]]:
    """Yield the pairs of equal statements on both sides of `seed` and `source`."""
    shift = new.open[seed].depth - old.open[source].depth
    if _is_in_place(seed, source):
        return
    for offsets in (itertools.count(), itertools.count(-1, -1)):
        for offset in offsets:
            now = _Position(seed.edit, seed.position + offset)
            then = _Position(source.edit, source.position + offset)
            here, there = new.open.get(now), old.open.get(then)
            if not (here and there and here.tokens == there.tokens):
                break
            if here.depth - there.depth != shift:
                break
            yield now, then


def _is_in_place(now: _Position, then: _Position) -> bool:
    """Return whether both are in one hunk and function. A reordering there is an edit."""
    edit = now.edit
    if edit is not then.edit or edit.written[now.position] != edit.removed[then.position]:
        return False
    return edit.after.function_of(now.position) == edit.before.function_of(then.position)


def _letters(run: Sequence[Statement]) -> int:
    return sum(len(token) for statement in run for token in statement.tokens if len(token) > 1)


def _is_distinctive(run: Sequence[Statement]) -> bool:
    lines = {line for statement in run for line in statement.lines}
    return len(lines) >= _MIN_LINES and _letters(run) >= _MIN_LETTERS
