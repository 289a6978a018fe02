"""Which diagnostics a change brought: matched by rule and content, through moves and renames."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from validate_core.change.diff import Change
from validate_core.records.evidence import Diagnostic

_Key = Callable[[Diagnostic, str | None], Hashable]

# From the closest match to the loosest, each given a diagnostic and its file's path at the base.
_KEYS: tuple[_Key, ...] = (
    lambda found, path: (found.rule, found.content, path, found.message),
    lambda found, path: (found.rule, found.content, path),
    lambda found, path: (found.rule, found.content),
)


def mark_new(
    now: Sequence[Diagnostic], before: Sequence[Diagnostic], change: Change
) -> tuple[Diagnostic, ...]:
    """`now`, with `new` false for each that has a match in `before`. Each matches only once."""
    # Of several alike, the ones on lines that the change wrote are the new ones.
    unmatched = sorted(range(len(now)), key=lambda index: _is_rewritten(now[index], change))
    spare = list(before)
    for key in _KEYS:
        unmatched, spare = _match(now, unmatched, spare, key, change)
    # A formatter rewrites a line without bringing its finding.
    laid_out = [index for index in unmatched if _is_laid_out_anew(now[index], change)]
    left, _ = _match(now, laid_out, spare, lambda d, path: (d.rule, path, d.message), change)
    new = set(unmatched).difference(laid_out).union(left)
    return tuple(replace(found, new=index in new) for index, found in enumerate(now))


def _match(
    now: Sequence[Diagnostic],
    indexes: list[int],
    spare: list[Diagnostic],
    key: _Key,
    change: Change,
) -> tuple[list[int], list[Diagnostic]]:
    candidates: dict[Hashable, list[Diagnostic]] = defaultdict(list)
    for old in spare:
        candidates[key(old, old.place.path if old.place else None)].append(old)
    unmatched = []
    for index in indexes:
        place = now[index].place
        if alike := candidates.get(key(now[index], change.old_path(place.path) if place else None)):
            alike.pop()
        else:
            unmatched.append(index)
    return unmatched, [old for alike in candidates.values() for old in alike]


def _is_rewritten(found: Diagnostic, change: Change) -> bool:
    return found.place is not None and found.place.line in change.changed_lines(found.place.path)


def _is_laid_out_anew(found: Diagnostic, change: Change) -> bool:
    place = found.place
    return place is not None and any(
        hunk.layout_only and (place.line or 0) in hunk.new for hunk in change.hunks(place.path)
    )
