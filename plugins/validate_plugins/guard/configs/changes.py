"""What a change does to the settings of tools."""

from __future__ import annotations

import functools
import posixpath
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from validate_core.api import Change, FileChange, GuardContext, Tree, fingerprint
from validate_plugins.guard.configs.files import BASELINE, Setting, is_config, read_settings
from validate_plugins.guard.known_tools import hint_words


@dataclass(frozen=True, eq=False)
class ConfigEdit:
    """A changed settings file, with its settings on each side."""

    file: FileChange
    before: Sequence[Setting]
    after: Sequence[Setting]

    @functools.cached_property
    def added(self) -> Sequence[Setting]:
        return _difference(self.after, self.before)

    @functools.cached_property
    def removed(self) -> Sequence[Setting]:
        return _difference(self.before, self.after)

    def reverted(self, change: Change, settings: Iterable[Setting]) -> dict[str, bytes | None]:
        """Return an overlay that undoes these edits. A build file keeps its new dependencies."""
        path, old_path = self.file.path, self.file.old_path
        if old_path is None:
            return {path: None}
        if self.file.status == "modified" and path.endswith(hint_words("dependency_files")):
            content = self._without_hunks(change, set(settings))
            if read_settings(path, content) is not None:
                return {path: content.encode()}
        old_content = change.base_tree.read_bytes(old_path)
        if posixpath.basename(old_path) == posixpath.basename(path):
            return {path: old_content}
        return {path: None, old_path: old_content}

    def _without_hunks(self, change: Change, settings: set[Setting]) -> str:
        path = self.file.path
        old = change.base_tree.read_source(path).split("\n")
        new = change.tree.read_source(path).split("\n")
        added = {each.line for each in settings.intersection(self.added)}
        removed = {each.line for each in settings.intersection(self.removed)}
        for hunk in reversed(change.hunks(path)):
            if added.intersection(hunk.new) or removed.intersection(hunk.old):
                # An empty side is numbered by the line before it.
                start = hunk.new.start - bool(hunk.new)
                new[start : start + len(hunk.new)] = [old[line - 1] for line in hunk.old]
        return "\n".join(new)


def config_edits(context: GuardContext) -> Sequence[ConfigEdit]:
    """Return the changed settings files. Call it through `context.shared`."""
    change, edits = context.change, []
    for file in change.files:
        if is_config(file.path) or is_config(file.old_path or ""):
            before = settings_in(change.base_tree, file.old_path or "")
            after = settings_in(change.tree, file.path)
            if after is None:
                after = [_unreadable(file.path, change.tree)]
            # Safe: where the base's can't be read, every setting counts as new.
            edits.append(ConfigEdit(file, before or (), after))
    return edits


def settings_in(tree: Tree, path: str) -> Sequence[Setting] | None:
    """Return the settings in a file, or None if it is a settings file that can't be read."""
    return read_settings(path, tree.read_source(path)) if is_config(path) else ()


def _unreadable(path: str, tree: Tree) -> Setting:
    """Stand in for a file that may leave anything out, so that the scanners run without it."""
    value = f"unreadable, version {fingerprint(tree.entries.get(path))}"
    return Setting(BASELINE.name, "ignore", value, path, path, 1, BASELINE)


def _difference(these: Sequence[Setting], those: Sequence[Setting]) -> list[Setting]:
    unmatched = Counter((each.family, each.key, each.value) for each in those)
    found = []
    for each in these:
        unmatched[each.family, each.key, each.value] -= 1
        if unmatched[each.family, each.key, each.value] < 0:
            found.append(each)
    return found
