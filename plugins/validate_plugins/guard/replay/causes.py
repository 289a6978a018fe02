"""What else in the change may explain why a test that it left alone now behaves otherwise."""

from __future__ import annotations

import functools
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from validate_core.api import Change, FileChange, Location, Tree, syntax
from validate_plugins.guard.suite.diff import SNAPSHOT, SuiteDiff
from validate_plugins.guard.suite.suspicions import Suspicion

_SELECTING = re.compile(r"collect|deselect|skip|ignore|exclude|__test__|#if|\bdel\b", re.IGNORECASE)


@dataclass(frozen=True)
class Cause:
    place: Location
    said: str
    #: All of its text, to look for a test's name in.
    whole: str


def what_deselects(name: str, home: Location, diff: SuiteDiff) -> Cause:
    """The likeliest reason why the test `name` no longer runs; else its own place."""

    def weight(cause: Cause) -> tuple[bool, bool, bool]:
        whole = cause.whole
        return name in whole, _stem(home.path) in whole, bool(_SELECTING.search(whole))

    return max(_causes(home.path, diff), key=weight, default=Cause(home, "", ""))


def what_it_rests_on(name: str, home: Location, diff: SuiteDiff) -> Suspicion:
    """For a test that passes only with today's fixtures, snapshots or settings."""
    change = diff.change
    source, candidates = _surroundings(home.path, diff)

    def weight(file: FileChange) -> tuple[bool, bool, bool]:
        is_near = _stem(file.path) in (_stem(home.path), name) or _stem(file.path) in source
        return is_near, file.status != "added", file.path != home.path

    file = max(candidates, key=weight, default=None)
    if file is None:
        place = diff.settings[0].place if diff.settings else home
        return Suspicion("fixture-changed", "passes only with the new settings", place)
    if SNAPSHOT.search(file.path) and file.status == "deleted":
        return Suspicion("test-weakened", "is weaker: its snapshot is gone", Location(file.path))
    place, edit = first_edit(file, change)
    rule = "snapshot-changed" if SNAPSHOT.search(file.path) else "fixture-changed"
    return Suspicion(rule, f"passes only with the new {file.path}{edit}", place)


@functools.cache
def _surroundings(path: str, diff: SuiteDiff) -> tuple[str, Sequence[FileChange]]:
    """The text of a file of tests, and the changed files that hold no other tests."""
    with_tests = {pair.before.path for pair in diff.pairs} - {diff.change.old_path(path)}
    others = [file for file in diff.files if file.old_path not in with_tests]
    return diff.change.tree.read_source(path), others


@functools.cache
def first_edit(file: FileChange, change: Change) -> tuple[Location, str]:
    """Where a file was first rewritten, and ": `old` became `new`" if that can be shown."""
    hunks = [hunk for hunk in change.hunks(file.path) if not hunk.layout_only]
    hunk = max(hunks, key=lambda each: bool(each.old and each.new), default=None)
    place = Location(file.path, (hunk.new.start or 1) if hunk else None)
    if not (hunk and hunk.old and hunk.new and file.old_path):
        return place, ""
    old = _line(change.base_tree, Location(file.old_path, hunk.old.start))
    new = _line(change.tree, place)
    return place, "" if "\0" in old + new else f": `{old}` became `{new}`"


@functools.cache
def _causes(path: str, diff: SuiteDiff) -> Sequence[Cause]:
    return list(_steering(path, diff))


def _steering(path: str, diff: SuiteDiff) -> Iterator[Cause]:
    for edit in diff.settings:
        line = _line(diff.change.tree, edit.place)
        yield Cause(edit.place, f"; see `{line}`" if line else f"; see {edit.path}", edit.after)
    for support in diff.support:
        if support.is_shared or support.edit.file.path == path:
            for part in support.added:
                lines = range(syntax.line_of(part.node), part.node.end_point[0] + 2)
                changed = diff.change.changed_lines(part.source.path).intersection(lines)
                place = Location(part.source.path, min(changed, default=lines.start))
                yield Cause(
                    place, f"; see `{syntax.quote(part.node, 120)}`", syntax.text(part.node)
                )


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def _line(tree: Tree, place: Location) -> str:
    lines = tree.read_source(place.path).split("\n")
    return "".join(lines[place.line - 1 : place.line]).strip()[:160] if place.line else ""
