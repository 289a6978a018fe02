"""The statements that a change removed from one file, and those that it wrote."""

from __future__ import annotations

import bisect
import codecs
import functools
import posixpath
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

from validate_core.change.code import bracketed, parsed
from validate_core.change.code.statement import Statement
from validate_core.change.diff import Change, FileChange, Hunk
from validate_core.host.language_lookup import language_of
from validate_core.host.statement_rules import StatementRules


def syntax_family(path: str) -> str:
    """Return the name of the language that has a grammar for the file, or else its suffix."""
    language, suffix = language_of(path), posixpath.splitext(path)[1]
    return language.name if language and suffix in language.grammars else suffix


def rules_for(path: str) -> StatementRules:
    """Return the statement rules of the file's language, or the default ones."""
    language = language_of(path)
    return language.statement_rules if language else StatementRules()


def statements_of(path: str, source: bytes) -> list[Statement]:
    """Return the statements that can run. A file of types or comments has none."""
    source = source.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    rules = rules_for(path)
    found = parsed.statements(path, source, rules)
    return bracketed.statements(source, rules) if found is None else found


def is_inert_file(path: str, source: bytes) -> bool:
    """Return whether the file's grammar shows that nothing in it can run."""
    return bool(source) and parsed.is_inert_file(
        path, source.removeprefix(codecs.BOM_UTF8), rules_for(path)
    )


class ParsedFile:
    """One side of an edit. A statement is identified by its position in `statements`."""

    def __init__(self, path: str, source: bytes) -> None:
        self.statements = statements_of(path, source)
        self._on_line: dict[int, list[int]] = defaultdict(list)
        #: For each statement, the position of the unindented one that it is under.
        self.heads: list[int] = []
        for position, statement in enumerate(self.statements):
            self.heads.append(self.heads[-1] if statement.depth and position else position)
            for line in statement.lines:
                self._on_line[line].append(position)

    def on_line(self, line: int) -> Sequence[int]:
        return self._on_line.get(line, ())

    @functools.cached_property
    def bodies(self) -> Mapping[int, Sequence[int]]:
        """For each outermost function, the statements inside it."""
        found: dict[int, list[int]] = {}
        for position, head in enumerate(self.heads):
            if position != head and self.statements[head].name:
                found.setdefault(head, []).append(position)
        return found

    def function_of(self, position: int) -> str:
        """Return the name of the outermost function around a statement, or ""."""
        return self.statements[self.heads[position]].name


class FileEdit:
    """The edits to one file. A statement whose comments, types or layout changed is the same."""

    def __init__(self, change: Change, file: FileChange) -> None:
        self.path = file.path
        old_source = change.base_tree.read_bytes(file.old_path) if file.old_path else b""
        self.before = ParsedFile(file.old_path or file.path, old_source)
        self.after = ParsedFile(file.path, change.tree.read_bytes(file.path))
        self._hunks = change.hunks(file.path)
        if file.status == "deleted":
            self._hunks = [Hunk(range(1, old_source.count(b"\n") + 2), range(0), False)]
        #: The statements of each side that differ, each with the number of its first hunk.
        self.removed: dict[int, int] = {}
        self.written: dict[int, int] = {}
        #: For a statement that was written, the lines that were edited or lost their neighbour.
        self.edited_lines: dict[int, list[int]] = defaultdict(list)
        self._find_touched()
        #: The position at the base of each statement that was touched, but is the same.
        self.kept = dict(
            paired_in_order(self._keyed(self.removed), self._keyed(self.written, True))
        )
        for now, then in self.kept.items():
            del self.written[now], self.removed[then]

    def is_rewritten(self, then: int, now: int) -> bool:
        """Return whether the functions around an old and a new statement share little."""
        removed, written = self._mostly_differing
        return self.before.heads[then] in removed and self.after.heads[now] in written

    @functools.cached_property
    def _mostly_differing(self) -> tuple[set[int], set[int]]:
        return _mostly_changed(self.before, self.removed), _mostly_changed(self.after, self.written)

    def _keyed(self, touched: Mapping[int, int], now: bool = False) -> list[tuple[int, Hashable]]:
        statements = (self.after if now else self.before).statements
        return [
            (n, (touched[n], statements[n].depth, statements[n].tokens)) for n in sorted(touched)
        ]

    def _find_touched(self) -> None:
        cut_short: dict[int, list[int]] = defaultdict(list)
        for number, hunk in enumerate(self._hunks):
            if hunk.layout_only:
                continue
            for line in hunk.old:
                for position in self.before.on_line(line):
                    self.removed.setdefault(position, number)
                    cut_short[position].append(line)
            for line in hunk.new:
                for position in self.after.on_line(line):
                    self.written.setdefault(position, number)
                    self.edited_lines[position].append(line)
        for old, lost in cut_short.items():
            for position, line in self._remains(self.before.statements[old], lost):
                first_hunk = self.written.get(position, self.removed[old])
                self.written[position] = min(first_hunk, self.removed[old])
                if not self.edited_lines[position]:
                    self.edited_lines[position].append(line)

    def _remains(self, old: Statement, lost: Sequence[int]) -> Iterator[tuple[int, int]]:
        """Yield what is left of a statement that lost lines, and the line that they continued."""
        for candidate in (old.continues.get(lost[0]), *old.lines):
            line = self._line_now(candidate) if candidate else None
            if line is None:
                continue
            assert candidate
            # Several statements may share a line, as a call does with the body of its callback.
            sharing = (self.before.statements[n] for n in self.before.on_line(candidate))
            for then, now in zip(sharing, self.after.on_line(line), strict=False):
                if then is old:
                    yield now, line
                    return

    def _line_now(self, line: int) -> int | None:
        """Return where a line of the base is now, or None if it was edited or deleted."""
        at = bisect.bisect_right(self._starts, line) - 1
        if at < 0:
            return line
        hunk = self._hunks[at]
        if line in hunk.old:
            return hunk.new.start if hunk.layout_only and hunk.new else None
        return line - _after(hunk.old) + _after(hunk.new)

    @functools.cached_property
    def _starts(self) -> list[int]:
        return [hunk.old.start if hunk.old else _after(hunk.old) for hunk in self._hunks]


def _mostly_changed(version: ParsedFile, differing: Mapping[int, int]) -> set[int]:
    """Return the functions in which at least half of the statements differ."""
    bodies = version.bodies.items()
    return {head for head, body in bodies if 2 * sum(n in differing for n in body) >= len(body)}


def _after(lines: range) -> int:
    """Return the first line after one side of a hunk. Git starts an empty side a line early."""
    return lines.stop if lines else lines.start + 1


def paired_in_order(
    old: Iterable[tuple[int, Hashable]], new: Iterable[tuple[int, Hashable]]
) -> Iterator[tuple[int, int]]:
    """Yield the new and old positions of equal keys, as far as they keep their order."""
    places: dict[Hashable, deque[int]] = defaultdict(deque)
    for position, key in old:
        places[key].append(position)
    last = -1
    for position, key in new:
        candidates = places.get(key)
        while candidates and candidates[0] <= last:
            candidates.popleft()
        if candidates:
            last = candidates.popleft()
            yield position, last
