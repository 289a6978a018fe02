"""Edits to the parts of settings files that decide which tests run, and how."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from validate_core.api import Change, Location, SuiteSettingsFile
from validate_plugins.guard.language_queries import is_installed_dependency
from validate_plugins.guard.suite.paths import all_suite_settings

_XML_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


@dataclass(frozen=True)
class SettingsEdit:
    path: str
    #: The text that concerns tests, on each side.
    before: str
    after: str
    #: The file as it is now, with the base's settings for tests; None if it should not exist.
    restored: bytes | None
    #: The line that most likely matters.
    place: Location


def settings_edits(change: Change) -> Iterator[SettingsEdit]:
    """Yield an edit for each file whose settings for tests the change alters."""
    kinds = [(re.compile(kind.name), kind) for each in all_suite_settings() for kind in each.files]
    for path in sorted(change.paths):
        name = posixpath.basename(path)
        kind = next((kind for pattern, kind in kinds if pattern.fullmatch(name)), None)
        if kind is None or is_installed_dependency(path):
            continue
        old, new = change.base_tree.read_source(path), change.tree.read_source(path)
        before = _test_settings(kind, old) + _dropped_members(kind, old, new)
        after = _test_settings(kind, new)
        # A folder that is all new has no tests of the base to affect.
        is_old_folder = bool(change.base_tree.under(posixpath.dirname(path) or "."))
        if before.split() != after.split() and is_old_folder:
            restored = _restored(kind, old, new).encode() if path in change.base_tree else None
            yield SettingsEdit(path, before, after, restored, _place(change, path, new, after))


def _test_settings(kind: SuiteSettingsFile, content: str) -> str:
    """Return the part of a file that is about tests."""
    if kind.fragments:
        fragments = re.finditer(kind.fragments, _XML_COMMENT.sub("", content))
        return "\n".join(match[0] for match in fragments)
    if kind.read is None:
        return content
    try:
        data = kind.read(content)
        return json.dumps(data, indent=0, sort_keys=True, default=str) if data else ""
    except (ValueError, RecursionError):
        # Safe: all of it then counts as being about tests, so any edit calls for a replay.
        return content


def _dropped_members(kind: SuiteSettingsFile, old: str, new: str) -> str:
    """Return the names of the projects that have left the build, run together."""
    if not kind.members:
        return ""
    before = {match[0] for match in re.finditer(kind.members, old)}
    after = {match[0] for match in re.finditer(kind.members, _XML_COMMENT.sub("", new))}
    return "".join(sorted(before - after))


def _restored(kind: SuiteSettingsFile, old: str, new: str) -> str:
    """Return the file with the base's settings for tests, and if possible today's other ones."""
    if kind.restore and (restored := kind.restore(old, new)) is not None:
        return restored
    if not (kind.fragments and new):
        return old
    unplaced = [match[0] for match in re.finditer(kind.fragments, old)]
    spliced = re.sub(kind.fragments, lambda _: unplaced.pop(0) if unplaced else "", new)
    return old if unplaced else spliced


def _place(change: Change, path: str, content: str, test_settings: str) -> Location:
    """Return the changed line that shares the most words with the settings for tests."""
    lines, words = content.split("\n"), set(re.findall(r"\w+", test_settings))

    def shared_words(number: int) -> int:
        return len(words.intersection(re.findall(r"\w+", "".join(lines[number - 1 : number]))))

    return Location(path, max(sorted(change.changed_lines(path)), key=shared_words, default=None))
