"""What a change does to the settings of tools."""

from __future__ import annotations

import functools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from validate_core.api import Change, FileChange, GuardContext, Tree, fingerprint
from validate_plugins.guard.configs.files import Setting, is_config, read_settings

_HOLDS_DEPENDENCIES = re.compile(r"(pom\.xml|\.gradle(\.kts)?|\.csproj|\.props)$")


@dataclass(frozen=True, eq=False)
class ConfigEdit:
    file: FileChange
    before: Sequence[Setting]
    after: Sequence[Setting]

    @functools.cached_property
    def added(self) -> Sequence[Setting]:
        return _beyond(self.after, self.before)

    @functools.cached_property
    def removed(self) -> Sequence[Setting]:
        return _beyond(self.before, self.after)

    def undone(self, change: Change, settings: Iterable[Setting]) -> dict[str, bytes | None]:
        """An overlay that takes these edits back, but leaves a build its new dependencies."""
        path, old = self.file.path, self.file.old_path
        if old is None:
            return {path: None}
        if self.file.status == "modified" and _HOLDS_DEPENDENCIES.search(path):
            content = self._without_hunks(change, set(settings))
            if read_settings(path, content) is not None:
                return {path: content.encode()}
        is_same_name = old.rpartition("/")[2] == path.rpartition("/")[2]
        return {path: None} | {path if is_same_name else old: change.base_tree.read_bytes(old)}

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
    """Ask with `review.shared(config_edits)`."""
    change, found = context.change, []
    for file in change.files:
        if is_config(file.path) or is_config(file.old_path or ""):
            before = settings_in(change.base_tree, file.old_path or "")
            after = settings_in(change.tree, file.path)
            if after is None:
                # It may leave anything out, as a baseline does. The scanners run again without it.
                said = f"unreadable, version {fingerprint(change.tree.entries.get(file.path))}"
                after = [Setting("baseline", "ignore", said, file.path, file.path, 1)]
            # Safe: where the base's can't be read, every setting counts as new.
            found.append(ConfigEdit(file, before or (), after))
    return found


def settings_in(tree: Tree, path: str) -> Sequence[Setting] | None:
    return read_settings(path, tree.read_source(path)) if is_config(path) else ()


def _beyond(these: Sequence[Setting], those: Sequence[Setting]) -> list[Setting]:
    spare = Counter((each.tool, each.key, each.value) for each in those)
    found = []
    for each in these:
        spare[each.tool, each.key, each.value] -= 1
        if spare[each.tool, each.key, each.value] < 0:
            found.append(each)
    return found
