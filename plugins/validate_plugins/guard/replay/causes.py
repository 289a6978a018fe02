"""Which other edit may explain why a test that the change left alone now behaves differently."""

from __future__ import annotations

import functools
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

from validate_core.api import Change, FileChange, Location, Tree, syntax
from validate_plugins.guard.language_queries import matches_any_language
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.paths import is_snapshot
from validate_plugins.guard.suite.suspicions import Suspicion

_DESELECTING_WORD = re.compile(r"(?i)collect|deselect|skip|ignore|exclude")


@dataclass(frozen=True)
class Cause:
    """An edit to settings or to support code."""

    place: Location
    #: What to add to a finding's message.
    suffix: str = ""
    #: All of its text, to look for a test's name in.
    text: str = ""

    @functools.cached_property
    def may_deselect(self) -> bool:
        if _DESELECTING_WORD.search(self.text):
            return True
        return matches_any_language(lambda queries: queries.deselecting_code, self.text)


def deselection_cause(name: str, place: Location, diff: SuiteDiff) -> Cause:
    """Return the edit that most likely keeps the test `name` from running, else its own place."""

    def likelihood(cause: Cause) -> tuple[bool, bool, bool]:
        return name in cause.text, _stem(place.path) in cause.text, cause.may_deselect

    return max(_edits_affecting(place.path, diff), key=likelihood, default=Cause(place))


def changed_dependency(name: str, place: Location, diff: SuiteDiff) -> Suspicion:
    """Return the fixture, snapshot or setting without whose edit the test `name` would fail."""
    source, candidates = _source_and_support_files(place.path, diff)

    def likelihood(file: FileChange) -> tuple[bool, bool, bool]:
        is_related = _stem(file.path) in (_stem(place.path), name) or _stem(file.path) in source
        return is_related, file.status != "added", file.path != place.path

    file = max(candidates, key=likelihood, default=None)
    if file is None:
        setting = diff.settings[0].place if diff.settings else place
        return Suspicion("fixture-changed", "passes only with the new settings", setting)
    if is_snapshot(file.path) and file.status == "deleted":
        return Suspicion("test-weakened", "is weaker: its snapshot is gone", Location(file.path))
    edited, suffix = first_rewrite(file, diff.change)
    rule = "snapshot-changed" if is_snapshot(file.path) else "fixture-changed"
    return Suspicion(rule, f"passes only with the new {file.path}{suffix}", edited)


@functools.cache
def first_rewrite(file: FileChange, change: Change) -> tuple[Location, str]:
    """Return where a file was first rewritten, and ": `old` became `new`" if that can be shown."""
    hunks = [hunk for hunk in change.hunks(file.path) if not hunk.layout_only]
    if not hunks:
        return Location(file.path), ""
    hunk = next((each for each in hunks if each.old and each.new), hunks[0])
    place = Location(file.path, hunk.new.start or 1)
    if not (hunk.old and hunk.new and file.old_path):
        return place, ""
    old = _line(change.base_tree, Location(file.old_path, hunk.old.start))
    new = _line(change.tree, place)
    is_binary = "\0" in old + new
    return place, "" if is_binary else f": `{old}` became `{new}`"


@functools.cache
def _source_and_support_files(path: str, diff: SuiteDiff) -> tuple[str, Sequence[FileChange]]:
    """Return the text of a test file, and the changed files that hold no other tests."""
    with_tests = {pair.before.path for pair in diff.pairs} - {diff.change.old_path(path)}
    others = [file for file in diff.files_with_test_code if file.old_path not in with_tests]
    return diff.change.tree.read_source(path), others


@functools.cache
def _edits_affecting(path: str, diff: SuiteDiff) -> Sequence[Cause]:
    causes = []
    for edit in diff.settings:
        line = _line(diff.change.tree, edit.place)
        suffix = f"; see `{line}`" if line else f"; see {edit.path}"
        causes.append(Cause(edit.place, suffix, edit.after))
    for support in diff.support:
        if not (support.is_shared or support.edit.file.path == path):
            continue
        for code in support.added:
            lines = range(syntax.line_of(code.node), code.node.end_point[0] + 2)
            changed = diff.change.changed_lines(code.source.path).intersection(lines)
            place = Location(code.source.path, min(changed, default=lines.start))
            suffix = f"; see `{syntax.quote(code.node, 120)}`"
            causes.append(Cause(place, suffix, syntax.text(code.node)))
    return causes


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def _line(tree: Tree, place: Location) -> str:
    if not place.line:
        return ""
    lines = tree.read_source(place.path).split("\n")
    return "".join(lines[place.line - 1 : place.line]).strip()[:160]
