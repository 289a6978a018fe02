"""Which of the statements that a change wrote it took from somewhere else.

Each statement that is gone explains only one that was written, so a copy stays new.
"""

from __future__ import annotations

import itertools
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from validate_core.change.code.edit import Edit, paired_in_order
from validate_core.change.code.statement import Statement

# Less than this, taken out of its function, may be common lines that happen to match.
_FEWEST_LINES = 3
_FEWEST_LETTERS = 50
_FEWEST_LETTERS_OF_A_BODY = 20
#: How many equal statements are tried as the source of a run, which keeps the time linear.
#: Safe: code whose source is not found counts as new.
_MOST_TRIES = 8


class _Spot(NamedTuple):
    """A statement of one side of an edit."""

    edit: Edit
    position: int


class _Side:
    """The statements, of all the edits, that no move has explained so far."""

    def __init__(self, edits: Sequence[Edit], *, is_now: bool) -> None:
        self.open: dict[_Spot, Statement] = {}
        #: Each function or unindented statement that differs, with what differs inside it.
        self.wholes: dict[_Spot, list[_Spot]] = {}
        for edit in edits:
            version, differing = (edit.after, edit.written) if is_now else (edit.before, edit.gone)
            for position in sorted(differing):
                spot, head = _Spot(edit, position), _Spot(edit, version.heads[position])
                self.open[spot] = version.statements[position]
                if head in self.open:
                    self.wholes.setdefault(head, []).append(spot)

    def keyed(self, head: _Spot) -> list[tuple[int, Hashable]]:
        statements = ((spot.position, self.open[spot]) for spot in self.wholes[head])
        return [(position, (each.depth, each.tokens)) for position, each in statements]

    def whole_text(self, head: _Spot) -> Hashable:
        return tuple(key for _, key in self.keyed(head))

    def header(self, head: _Spot) -> Hashable:
        return self.open[head].tokens

    def name(self, head: _Spot) -> Hashable:
        return self.open[head].name

    def body(self, head: _Spot) -> Hashable:
        inner = [self.open[spot] for spot in self.wholes[head][1:]]
        is_telling = self.open[head].name and _letters(inner) >= _FEWEST_LETTERS_OF_A_BODY
        return tuple((each.depth, each.tokens) for each in inner) if is_telling else ()


def moved_in(edits: Sequence[Edit]) -> set[tuple[str, int]]:
    """The paths and positions of the statements that were moved, within or between `edits`."""
    old, new = _Side(edits, is_now=False), _Side(edits, is_now=True)
    written = set(new.open)
    for likeness in (_Side.whole_text, _Side.header, _Side.name, _Side.body):
        _match_wholes(old, new, likeness)
    _match_runs(old, new)
    return {(spot.edit.path, spot.position) for spot in written.difference(new.open)}


def _match_wholes(old: _Side, new: _Side, likeness: Callable[[_Side, _Spot], Hashable]) -> None:
    """A function that moved is compared with its old self, so only its edits are new."""
    sources: dict[Hashable, deque[_Spot]] = defaultdict(deque)
    for head in old.wholes:
        sources[likeness(old, head)].append(head)
    for head in list(new.wholes):
        key = likeness(new, head)
        if not (key and sources.get(key)):
            continue
        source = sources[key].popleft()
        pairs = list(paired_in_order(old.keyed(source), new.keyed(head)))
        if 2 * len(pairs) < min(len(old.wholes[source]), len(new.wholes[head])):
            # Another function of the same name.
            continue
        for now, then in pairs:
            del new.open[_Spot(head.edit, now)], old.open[_Spot(source.edit, then)]
        del new.wholes[head], old.wholes[source]


def _match_runs(old: _Side, new: _Side) -> None:
    """Statements that moved together, as into a function that was extracted."""
    sources: dict[Hashable, deque[_Spot]] = defaultdict(deque)
    for spot, statement in old.open.items():
        sources[statement.tokens].append(spot)
    # The rarest statements show best where their neighbours come from.
    seeds = sorted(new.open, key=lambda spot: len(sources[new.open[spot].tokens]))
    for seed in (spot for spot in seeds if spot in new.open):
        candidates = sources[new.open[seed].tokens]
        while candidates and candidates[0] not in old.open:
            candidates.popleft()
        tried = itertools.islice(candidates, _MOST_TRIES)
        runs = (list(_run_around(seed, source, old, new)) for source in tried if source in old.open)
        run = max(runs, key=len, default=[])
        if _is_distinctive([new.open[now] for now, _ in run]):
            for now, then in run:
                del new.open[now], old.open[then]


def _run_around(
    seed: _Spot, source: _Spot, old: _Side, new: _Side
) -> Iterator[tuple[_Spot, _Spot]]:
    shift = new.open[seed].depth - old.open[source].depth
    if _is_in_place(seed, source):
        return
    for offsets in (itertools.count(), itertools.count(-1, -1)):
        for offset in offsets:
            now = _Spot(seed.edit, seed.position + offset)
            then = _Spot(source.edit, source.position + offset)
            here, there = new.open.get(now), old.open.get(then)
            if not (here and there and here.tokens == there.tokens):
                break
            if here.depth - there.depth != shift:
                break
            yield now, then


def _is_in_place(now: _Spot, then: _Spot) -> bool:
    """Statements that keep their hunk and function, but not their order or block, were edited."""
    edit = now.edit
    if edit is not then.edit or edit.written[now.position] != edit.gone[then.position]:
        return False
    return edit.after.function_of(now.position) == edit.before.function_of(then.position)


def _letters(run: Sequence[Statement]) -> int:
    return sum(len(token) for statement in run for token in statement.tokens if len(token) > 1)


def _is_distinctive(run: Sequence[Statement]) -> bool:
    lines = {line for statement in run for line in statement.lines}
    return len(lines) >= _FEWEST_LINES and _letters(run) >= _FEWEST_LETTERS
