"""The new code of a change."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Mapping, Sequence

from validate_core.change.code.edit import FileEdit, rules_for, syntax_family
from validate_core.change.code.moves import moved_in
from validate_core.change.code.renames import old_names, swapped
from validate_core.change.code.statement import Statement
from validate_core.change.diff import Change
from validate_core.host.language_lookup import language_of


class NewCode:
    """The statements that a change wrote. Files are parsed when they are first needed."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._files = {file.path: file for file in change.files}
        self._edits: dict[str, FileEdit] = {}
        self._moved: dict[tuple[str, bool], set[tuple[str, int]]] = {}

    def edit(self, path: str) -> FileEdit | None:
        """Return the file's edit, or None if the change leaves it alone."""
        if path in self._files and path not in self._edits:
            self._edits.setdefault(path, FileEdit(self._change, self._files[path]))
        return self._edits.get(path)

    def is_moved(self, path: str, position: int) -> bool:
        """Return whether the statement at `position` was moved from elsewhere."""
        family = self._family(path)
        if family not in self._moved:
            edits = (self.edit(each) for each in self._files if self._family(each) == family)
            self._moved[family] = moved_in([edit for edit in edits if edit])
        return (path, position) in self._moved[family]

    @functools.cached_property
    def old_names(self) -> Mapping[str, str]:
        """For the new name of each function or class that was renamed, its name at the base."""
        edits = (self.edit(path) for path in self._files if language_of(path))
        return old_names([edit for edit in edits if edit])

    def new_statements(self, path: str) -> Iterator[tuple[Statement, Sequence[int]]]:
        """Yield each new or edited statement, with the lines on which that shows."""
        edit = self.edit(path)
        if edit is None:
            return
        statements = edit.after.statements
        taken = set(swapped(edit))
        for position in sorted(taken):
            yield statements[position], statements[position].lines
        new = [n for n in edit.written if n not in taken and not self.is_moved(path, n)]
        wiring = re.compile(rules_for(path).wiring)
        only_wiring = all(wiring.fullmatch(b" ".join(statements[n].tokens)) for n in new)
        if only_wiring and len(new) < len(edit.written):
            # All else was moved, and needs these around it.
            return
        for position in new:
            yield statements[position], edit.edited_lines[position]

    def _family(self, path: str) -> tuple[str, bool]:
        """Return the group of files that code can move within: one language, and tests or not."""
        tree = self._change.tree if path in self._change.tree else self._change.base_tree
        return syntax_family(path), tree.is_test(path)


@functools.lru_cache(maxsize=1)
def new_code_of(change: Change) -> NewCode:
    """Return the change's new code, which all the checks of a run share."""
    return NewCode(change)


def new_code_lines(change: Change, path: str) -> frozenset[int]:
    """Return the lines of the statements that the change wrote, and did not merely move."""
    written = new_code_of(change).new_statements(path)
    return frozenset(line for _, lines in written for line in lines)
