"""Finds the suppressions that a change adds. One that moved, or whose line was edited, is old."""

from __future__ import annotations

import bisect
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from validate_core.api import Change, GuardContext, lazy_imports, syntax
from validate_plugins.guard import source_edits
from validate_plugins.guard.generated_files import is_generated
from validate_plugins.guard.known_tools import hint_pattern
from validate_plugins.guard.suppressions.inline import (
    Suppression,
    suppressions_in_source,
    suppressions_in_text,
)
from validate_plugins.guard.suppressions.markers import markers_for

with lazy_imports():
    import difflib

_Side = Literal["old", "new"]


@dataclass(frozen=True, eq=False)
class _SuppressedRule:
    """One rule of a suppression, or "" for a blanket one, in the file that is now at `path`."""

    suppression: Suppression
    rule: str
    path: str


_Key = Callable[[_SuppressedRule], Hashable]


def new_suppressions(context: GuardContext) -> list[Suppression]:
    """Return the new suppressions, each with only the rules that are new to it."""
    change = context.change
    new = _suppressed_rules(context, "new")
    if not new:
        return []
    old = _suppressed_rules(context, "old")
    for key in (_same_file_and_code, _same_code):
        new, old = _unmatched(new, old, key, key)
    new, old = _unmatched(new, old, _same_hunk(change, "new"), _same_hunk(change, "old"))
    new_rules = defaultdict(list)
    for item in new:
        new_rules[item.suppression].append(item.rule)
    generated = {path for path in {item.path for item in new} if is_generated(path, change)}
    return [
        replace(suppression, rules=tuple(filter(None, rules)))
        for suppression, rules in new_rules.items()
        if not (suppression.place.path in generated or _is_expected(suppression, change))
    ]


def switched_off(suppressions: Iterable[Suppression]) -> dict[str, bytes | None]:
    """Return an overlay without the suppressions, in which every line keeps its number."""
    files: dict[str, bytearray] = {}
    for each in suppressions:
        if each.place.path not in files:
            files[each.place.path] = bytearray(each.file_content)
        files[each.place.path][each.start : each.start + len(each.replacement)] = each.replacement
    return {path: bytes(content) for path, content in files.items()}


def _suppressed_rules(context: GuardContext, side: _Side) -> list[_SuppressedRule]:
    found = []
    for path, suppressions in _by_file(context, side):
        for each in suppressions:
            found += [_SuppressedRule(each, rule, path) for rule in each.rules or ("",)]
    return found


def _by_file(context: GuardContext, side: _Side) -> Iterator[tuple[str, Sequence[Suppression]]]:
    """Yield each changed file's present path, with the suppressions on one side of the change."""
    for edit in context.shared(source_edits.edits):
        yield edit.file.path, suppressions_in_source(edit.after if side == "new" else edit.before)
    change = context.change
    tree = change.tree if side == "new" else change.base_tree
    for file in change.files:
        path = file.path if side == "new" else file.old_path
        if path and not syntax.can_parse(path) and markers_for(path):
            yield file.path, suppressions_in_text(path, tree.read_bytes(path))


def _same_file_and_code(item: _SuppressedRule) -> Hashable:
    each = item.suppression
    return each.obeyed_by, each.is_whole_file, each.anchor, item.path


def _same_code(item: _SuppressedRule) -> Hashable:
    each = item.suppression
    return item if each.is_whole_file else (each.obeyed_by, each.anchor)


def _same_hunk(change: Change, side: _Side) -> _Key:
    def key(item: _SuppressedRule) -> Hashable:
        each = item.suppression
        line = each.place.line or 0
        hunks = change.hunks(item.path)
        number = bisect.bisect_right(hunks, line, key=lambda hunk: getattr(hunk, side).stop)
        if number < len(hunks) and getattr(hunks[number], side).start - 1 <= line:
            return each.obeyed_by, each.is_whole_file, item.path, number
        return item

    return key


def _unmatched(
    new: Sequence[_SuppressedRule], old: Sequence[_SuppressedRule], new_key: _Key, old_key: _Key
) -> tuple[list[_SuppressedRule], list[_SuppressedRule]]:
    """Pair the two sides by key, and return what is left of each.

    An old blanket suppression matches any rule, since naming a rule only narrows it.
    """
    if not new:
        return [], []
    unpaired = defaultdict(list)
    for item in old:
        unpaired[old_key(item), item.rule].append(item)
    left = []
    for item in new:
        if candidates := unpaired[new_key(item), item.rule]:
            if _is_similar(item.suppression, candidates[-1].suppression):
                candidates.pop()
                continue
        elif item.rule and unpaired[new_key(item), ""]:
            continue
        left.append(item)
    return left, [item for candidates in unpaired.values() for item in candidates]


def _is_similar(new: Suppression, old: Suppression) -> bool:
    """Return False if its line was rewritten past recognition, or it now covers far more."""
    if old.anchor == new.anchor:
        return len(new.lines) <= 10 * len(old.lines) + 50
    return difflib.SequenceMatcher(None, old.anchor[:200], new.anchor[:200]).ratio() >= 0.6


def _is_expected(suppression: Suppression, change: Change) -> bool:
    """Return whether it only excludes from coverage a test, or code that never runs."""
    if not suppression.is_for_coverage:
        return False
    never_runs = hint_pattern("never_runs").search(suppression.anchor)
    return bool(never_runs) or source_edits.is_test(suppression.place.path, change)
