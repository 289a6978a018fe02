"""Which suppressions are new. One that moved, or whose line was edited, is not."""

from __future__ import annotations

import bisect
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace

from validate_core.api import Change, GuardContext, syntax
from validate_plugins.guard import source_edits
from validate_plugins.guard.suppressions.inline import Suppression, suppressions_in
from validate_plugins.guard.suppressions.suspects import is_generated

_NEVER_RUNS = re.compile(r"TYPE_CHECKING|__name__==|^@.*(overload|abstract)|:\.\.\.$|^\.\.\.$")


@dataclass(frozen=True, eq=False)
class _Item:
    """One rule of a suppression, in the file that is now at `path`."""

    suppression: Suppression
    rule: str
    path: str


def new_suppressions(context: GuardContext) -> list[Suppression]:
    """Each with just the rules that are new to it."""
    change, old, new = context.change, list[_Item](), list[_Item]()
    for edit in context.shared(source_edits.edits):
        new += _items(edit.after, edit.file.path)
    if new:
        for edit in context.shared(source_edits.edits):
            old += _items(edit.before, edit.file.path)
    for key in (_in_place, _anywhere):
        new, old = _unmatched(new, old, key, key)
    new, old = _unmatched(new, old, _in_hunk(change, "new"), _in_hunk(change, "old"))
    rules = defaultdict(list)
    for item in new:
        rules[item.suppression].append(item.rule)
    generated = {path for path in {item.path for item in new} if is_generated(path, change)}
    return [
        replace(each, rules=tuple(filter(None, named)))
        for each, named in rules.items()
        if not (each.place.path in generated or _is_expected(each, change))
    ]


def switched_off(suppressions: Iterable[Suppression]) -> dict[str, bytes | None]:
    """An overlay without them, in which every line keeps its number."""
    files: dict[str, bytearray] = {}
    for each in suppressions:
        if each.source.path not in files:
            files[each.source.path] = bytearray(each.source.content)
        files[each.source.path][each.start : each.start + len(each.blank)] = each.blank
    return {path: bytes(content) for path, content in files.items()}


def _items(source: syntax.Source | None, path: str) -> list[_Item]:
    found = suppressions_in(source)
    return [_Item(each, rule, path) for each in found for rule in each.rules or ("",)]


def _in_place(item: _Item) -> Hashable:
    each = item.suppression
    return each.tools, each.is_whole_file, each.anchor, item.path


def _anywhere(item: _Item) -> Hashable:
    each = item.suppression
    return item if each.is_whole_file else (each.tools, each.anchor)


def _in_hunk(change: Change, side: str) -> Callable[[_Item], Hashable]:
    def key(item: _Item) -> Hashable:
        each = item.suppression
        line = each.place.line or 0
        hunks = change.hunks(item.path)
        number = bisect.bisect_right(hunks, line, key=lambda hunk: getattr(hunk, side).stop)
        if number < len(hunks) and getattr(hunks[number], side).start - 1 <= line:
            return each.tools, each.is_whole_file, item.path, number
        return item

    return key


def _unmatched(
    new: Sequence[_Item],
    old: Sequence[_Item],
    new_key: Callable[[_Item], Hashable],
    old_key: Callable[[_Item], Hashable],
) -> tuple[list[_Item], list[_Item]]:
    """An old blanket answers for any rule, since to name one narrows it."""
    if not new:
        return [], []
    spare = defaultdict(list)
    for item in old:
        spare[old_key(item), item.rule].append(item)
    left = []
    for item in new:
        if alike := spare[new_key(item), item.rule]:
            if _is_alike(item, alike[-1]):
                alike.pop()
                continue
        elif item.rule and spare[new_key(item), ""]:
            continue
        left.append(item)
    return left, [item for alike in spare.values() for item in alike]


def _is_alike(new: _Item, old: _Item) -> bool:
    """A line that was rewritten past recognition has a suppression of its own."""
    was, now = old.suppression, new.suppression
    if was.anchor == now.anchor:
        return len(now.lines) <= 10 * len(was.lines) + 50
    import difflib

    return difflib.SequenceMatcher(None, was.anchor[:200], now.anchor[:200]).ratio() >= 0.6


def _is_expected(each: Suppression, change: Change) -> bool:
    is_idle = source_edits.is_test(each.place.path, change) or _NEVER_RUNS.search(each.anchor)
    return each.is_for_coverage and bool(is_idle)
