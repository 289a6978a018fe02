"""A diagnostic with what the change did to the code that it points at."""

from __future__ import annotations

import bisect
import functools
from collections.abc import Sequence

from validate_core.change.code.edit import ParsedFile
from validate_core.change.code.new_code import new_code_of
from validate_core.change.code.statement import Statement
from validate_core.change.diff import Change, Hunk
from validate_core.execute.attempt import line_digest
from validate_core.execute.similarity import LONGEST_LINE
from validate_core.records.evidence import Diagnostic


class FileVersion:
    """One file, at the base or now. It is read only when something is asked of it."""

    def __init__(self, change: Change, path: str, path_now: str, *, is_now: bool) -> None:
        self._change, self._path, self._is_now = change, path, is_now
        self.path_now = path_now
        self.key = path_now, is_now
        self._digests: dict[int, str | None] = {}

    @functools.cached_property
    def lines(self) -> Sequence[str]:
        is_on_disk = self._is_now or self._path not in self._change.paths
        tree = self._change.tree if is_on_disk else self._change.base_tree
        return tree.read_source(self._path).split("\n")

    @functools.cached_property
    def today(self) -> FileVersion:
        return FileVersion(self._change, self.path_now, self.path_now, is_now=True)

    def text(self, line: int) -> str:
        return self.lines[line - 1][:LONGEST_LINE] if 0 < line <= len(self.lines) else ""

    def digest(self, line: int) -> str | None:
        if line not in self._digests:
            self._digests[line] = line_digest("".join(self.lines[line - 1 : line]))
        return self._digests[line]

    def hunk_at(self, line: int) -> Hunk | None:
        at = bisect.bisect_right(self._hunks, line, key=lambda hunk: self.side(hunk).start) - 1
        return self._hunks[at] if at >= 0 and line in self.side(self._hunks[at]) else None

    @functools.cached_property
    def version(self) -> ParsedFile | None:
        edit = new_code_of(self._change).edit(self.path_now)
        if edit is None:
            return None
        return edit.after if self._is_now else edit.before

    @functools.cached_property
    def _hunks(self) -> Sequence[Hunk]:
        if self.path_now in self._change.paths and self.path_now not in self._change.tree:
            return [Hunk(range(1, len(self.lines) + 1), range(0), layout_only=False)]
        return [hunk for hunk in self._change.hunks(self.path_now) if self.side(hunk)]

    def side(self, hunk: Hunk) -> range:
        return hunk.new if self._is_now else hunk.old


class Occurrence:
    def __init__(self, found: Diagnostic, source: FileVersion) -> None:
        self.found, self.source = found, source
        self.rule, self.content, self.message = found.rule, found.content, found.message
        #: Where its file is now, on either side.
        self.path = source.path_now
        self.line = (found.place and found.place.line) or 0
        #: None if the change leaves its line alone.
        self.hunk = source.hunk_at(self.line) if self.line else None

    @property
    def text(self) -> str:
        return self.source.text(self.line)

    @property
    def is_known_by_line(self) -> bool:
        """False if its runner gave it a `content`, as for a secret or a package's advisory."""
        return bool(self.line) and self.content == self.source.digest(self.line)

    @functools.cached_property
    def position(self) -> int | None:
        """The index of the first statement on its line, if its file changed."""
        version = self.source.version
        return next(iter(version.on_line(self.line)), None) if version else None

    @property
    def statement(self) -> Statement | None:
        version = self.source.version
        return version.statements[self.position] if version and self.position is not None else None

    @property
    def function(self) -> str:
        version = self.source.version
        return version.function_of(self.position) if version and self.position is not None else ""

    @property
    def defines(self) -> str:
        """The function or class whose name stands on its line."""
        name = self.statement.name if self.statement else ""
        return name if name in self.text else ""


def locate(found: Sequence[Diagnostic], change: Change, *, is_now: bool) -> list[Occurrence]:
    paths_now = {} if is_now else {file.old_path: file.path for file in change.files}

    @functools.cache
    def source(path: str) -> FileVersion:
        return FileVersion(change, path, paths_now.get(path, path), is_now=is_now)

    return [Occurrence(each, source(each.place.path if each.place else "")) for each in found]
