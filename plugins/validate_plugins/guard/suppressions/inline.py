"""Finds the suppressions in a file: in comments, directives and annotations, never in strings.

A file with no grammar is searched line by line, so there a string can pass for a comment.
"""

from __future__ import annotations

import bisect
import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from validate_core.api import Diagnostic, Location, fingerprint, syntax
from validate_plugins.guard.known_tools import COVERAGE
from validate_plugins.guard.suppressions.markers import (
    Marker,
    MarkerSet,
    is_security_rule,
    markers_for,
)
from validate_plugins.guard.suppressions.silencers import Silencer

_LAST_LINE = 1 << 30
#: How much of the code under a suppression an acceptance is tied to.
_MAX_COVERED_LINES = 2000
#: Past this many suppressions on one line, as in minified code, an anchor is cut to a width.
_CROWDED_LINE = 10
_CROWDED_ANCHOR_WIDTH = 100
#: How many levels above a keyword its comment or annotation may be.
_MAX_NESTING = 4
_LEADING_ANNOTATIONS = syntax.node_types("leading_annotations")
_BEFORE_DEFINITIONS = syntax.node_types("leading_annotations", "comments")
_COMMENT_OPENERS = b" \t#/*-;%<!"


@dataclass(frozen=True, eq=False)
class Suppression(Silencer):
    """A comment, directive or annotation that switches a tool off for some lines."""

    #: The content of its file, which `start` counts in.
    file_content: bytes
    #: The rules that it names; none for a blanket suppression.
    rules: tuple[str, ...]
    lines: range
    #: The code that it stands by, without its layout.
    anchor: str
    #: The offset of its text, and what to put there to switch it off.
    start: int
    replacement: bytes
    is_for_scanner: bool

    @property
    def is_whole_file(self) -> bool:
        return self.lines.start == 0

    @property
    def is_for_security(self) -> bool:
        return self.is_for_scanner or any(map(is_security_rule, self.rules))

    def relevance(self, found: Diagnostic) -> int:
        place = found.place
        if not (place and place.path == self.place.path and (place.line or 1) in self.lines):
            return 0
        is_named = any(rule.lower() in found.rule.lower() for rule in self.rules)
        return 4 + 2 * is_named + (place.line == self.place.line)


def suppressions_in_source(source: syntax.Source | None) -> Sequence[Suppression]:
    """Return the suppressions in a file that has a grammar."""
    if source is None or (markers := markers_for(source.path)) is None:
        return ()
    offsets = markers.candidates(source.content)
    return list(_SyntaxScanner(source, markers).scan(offsets)) if offsets else ()


def suppressions_in_text(path: str, content: bytes) -> Sequence[Suppression]:
    """Return the suppressions in a file that has no grammar."""
    if (markers := markers_for(path)) is None or len(content) > syntax.MAX_BYTES:
        return ()
    offsets = markers.candidates(content)
    return list(_TextScanner(path, content, markers).scan(offsets)) if offsets else ()


class _Span(NamedTuple):
    """A comment, directive or annotation. Its points are a row and a column, counted from 0."""

    text: str
    #: Its text on one line, for a citation.
    quoted: str
    offset: int
    start: tuple[int, int]
    end: tuple[int, int]
    #: The first line of the statement that it ends, else its own.
    statement_line: int
    #: For an annotation: the last line of what it stands before.
    annotated_to: int = 0


class _Scanner:
    """Turns the matches of markers in one file into suppressions."""

    def __init__(self, path: str, content: bytes, markers: MarkerSet, code_start: int) -> None:
        self._path = path
        self._content = content
        self._markers = markers
        self._code_start = code_start
        self._lines = content.split(b"\n")
        self._indents = [len(line) - len(line.lstrip(b" \t#")) for line in self._lines]
        self._last_line = content.rstrip().count(b"\n") + 1
        self._block_ends: dict[str, list[int]] = {}
        self._count_by_row = Counter[int]()
        self._digest = functools.cache(self._digest_of)

    def _from_match(self, span: _Span, marker: Marker, match: re.Match[str]) -> Suppression:
        rules = re.split(r"[\s,]+", (match.groupdict().get("rules") or "").strip())
        start = span.offset + len(_encode(span.text[: match.start()]))
        if marker.directive and marker.directive[1]:
            word, opposite = marker.directive
            replacement = _encode(match[0].replace(word, opposite))
        elif marker.directive:
            replacement = re.sub(rb"[^\n]", b" ", _encode(match[0]))
        else:
            # Letters for letters, so that no line moves and the comment stays one.
            replacement = re.sub(rb"[A-Za-z0-9]", b"z", _encode(match[0]))
        lines = self._covered_lines(span, marker)
        return self._suppression(span, marker, rules, lines, start, replacement)

    def _covered_lines(self, span: _Span, marker: Marker) -> range:
        """Return the lines in which it may hide a finding. From 0, they are the whole file."""
        line, end_line = span.start[0] + 1, span.end[0] + 1
        is_alone = span.start[1] <= self._indents[line - 1]
        is_on_top = is_alone and span.offset < self._code_start
        if marker.scope == "file" or (is_on_top and self._markers.is_file_header(span.text)):
            return range(_LAST_LINE)
        if span.annotated_to:
            return range(line, span.annotated_to + 1)
        if marker.scope == "block" and is_alone:
            last = self._end_of_block(marker, line)
            is_whole = is_on_top and last >= self._last_line
            return range(0 if is_whole else line, last)
        if is_alone or marker.scope == "next":
            return range(line, end_line + 3)
        # A tool may cite the first line of the statement whose last line has the comment.
        return range(span.statement_line, end_line + 1)

    def _end_of_block(self, marker: Marker, line: int) -> int:
        if not marker.until:
            return _LAST_LINE
        if marker.until not in self._block_ends:
            is_end = marker.tool.regex(marker.until).search
            numbered = enumerate(map(_decode, self._lines), 1)
            self._block_ends[marker.until] = [number for number, text in numbered if is_end(text)]
        ends = self._block_ends[marker.until]
        later = bisect.bisect_right(ends, line)
        return ends[later] if later < len(ends) else _LAST_LINE

    def _suppression(
        self,
        span: _Span,
        marker: Marker,
        rules: Sequence[str],
        lines: range,
        start: int,
        replacement: bytes,
        anchor: str = "",
    ) -> Suppression:
        is_blanket = any(map(self._markers.means_every_rule, rules))
        named = () if is_blanket else tuple(filter(None, rules))
        row = span.start[0]
        self._count_by_row[row] += 1
        if lines.start and not anchor:
            anchor = self._code_beside(span).decode(errors="replace")
        anchor = re.sub(r"[\s,;]+", "", anchor).replace("'", '"')
        first = max(lines.start - 1, 0)
        covered = self._digest(first, min(lines.stop - 1, first + _MAX_COVERED_LINES))
        # The rest of the comment may hold the secret that it allows.
        bare = marker.regex.search(span.text) if "secret" in marker.obeyed_by else None
        return Suppression(
            place=Location(self._path, row + 1),
            written=f"`{bare[0] if bare else span.quoted}`",
            obeyed_by=marker.obeyed_by,
            content=("|".join(marker.obeyed_by), named, anchor, covered),
            file_content=self._content,
            rules=named,
            lines=lines,
            anchor=anchor,
            start=start,
            replacement=replacement,
            is_for_scanner=marker.tool.check_class == "scan",
        )

    def _code_beside(self, span: _Span) -> bytes:
        """Return the code before it on its line, or else the next that follows."""
        (row, column), (last_row, last_column) = span.start, span.end
        is_crowded = self._count_by_row[row] > _CROWDED_LINE
        width = _CROWDED_ANCHOR_WIDTH if is_crowded else len(self._content)
        before = self._lines[row][max(column - width, 0) : column].strip(b" \t#")
        after = self._lines[last_row][last_column : last_column + width]
        return next(filter(bytes.strip, (before, after, *self._lines[row + 1 : row + 4])), b"")

    def _digest_of(self, first: int, last: int) -> str:
        return fingerprint(b"".join(self._lines[first:last]).translate(None, b" \t"))


class _TextScanner(_Scanner):
    def __init__(self, path: str, content: bytes, markers: MarkerSet) -> None:
        code = re.search(rb"(?m)^[ \t]*\w", content)
        super().__init__(path, content, markers, code.start() if code else len(content))

    def scan(self, offsets: Sequence[int]) -> Iterator[Suppression]:
        line_starts = list(itertools.accumulate((len(each) + 1 for each in self._lines), initial=0))
        for row in sorted({bisect.bisect_right(line_starts, offset) - 1 for offset in offsets}):
            line = _decode(self._lines[row]).rstrip()
            starts = set()
            for marker in (*self._markers.in_comments, *self._markers.in_directives):
                match = marker.unanchored_regex.search(line)
                if match and (marker.tool.name, match.start()) not in starts:
                    starts.add((marker.tool.name, match.start()))
                    yield self._from_match(self._span(row, line_starts[row], match), marker, match)

    def _span(self, row: int, offset: int, match: re.Match[str]) -> _Span:
        """Take the comment to run from the punctuation before the match to the end of the line."""
        line = self._lines[row]
        column = len(_encode(match.string[: match.start()]).rstrip(_COMMENT_OPENERS))
        quoted = " ".join(line[column:].decode(errors="replace").split())[:160]
        return _Span(match.string, quoted, offset, (row, column), (row, len(line)), row + 1)


class _SyntaxScanner(_Scanner):
    def __init__(self, source: syntax.Source, markers: MarkerSet) -> None:
        self._source = source
        preamble = self._types("preamble", "directives")
        code = (node for node in syntax.parts(source.root) if node.type not in preamble)
        code_start = next((node.start_byte for node in code), len(source.content))
        super().__init__(source.path, source.content, markers, code_start)
        self._directives = self._types("directives")
        self._decorators = self._types("decorators")

    def scan(self, offsets: Sequence[int]) -> Iterator[Suppression]:
        for node in self._nodes_around(offsets):
            if node.type in syntax.COMMENTS:
                yield from self._matches(node, self._markers.in_comments)
            elif node.type in self._directives:
                yield from self._matches(node, self._markers.in_directives)
            else:
                yield from self._annotation(node)

    def _types(self, *roles: str) -> set[str]:
        """Return this language's own node types: another may use the name for something else."""
        by_role = self._source.language.node_types
        return {name for role in roles for name in by_role.get(role, "").split()}

    def _nodes_around(self, offsets: Sequence[int]) -> Iterator[syntax.Node]:
        """Yield each node that may be a suppression. A walk of the whole tree would take longer."""
        wanted = self._types("comments", "directives", "annotations", "decorators")
        last = None
        for offset in offsets:
            node = self._source.root.descendant_for_byte_range(offset, offset + 1)
            for _ in range(_MAX_NESTING):
                if node and node.type not in wanted:
                    node = node.parent
            if node and node.type in wanted and node != last:
                last = node
                yield node

    def _matches(self, node: syntax.Node, markers: Sequence[Marker]) -> Iterator[Suppression]:
        """Of two markers of one tool that start at the same place, the first counts."""
        text, starts = syntax.text(node), set()
        for marker in markers:
            match = marker.regex.search(text)
            if match and (marker.tool.name, match.start()) not in starts:
                starts.add((marker.tool.name, match.start()))
                yield self._from_match(_span_of(node), marker, match)

    def _annotation(self, node: syntax.Node) -> Iterator[Suppression]:
        is_decorator = node.type in self._decorators
        link = syntax.chain(syntax.parts(node)[0] if is_decorator else node)[-1]
        for marker in self._markers.annotations:
            if link.name not in marker.annotations:
                continue
            holder = node.parent or node
            owner = holder if is_decorator else holder.parent or holder
            lines = range(syntax.line_of(owner), owner.end_point[0] + 2)
            if holder.type in self._types("file_annotation_lists"):
                has_target = any(
                    name in link.keywords for name in marker.tool.guard.target_arguments
                )
                lines = range(1 if has_target else 0, _LAST_LINE)
            start, end = self._extent(node)
            replacement = re.sub(rb"[^\n]", b" ", self._content[start:end])
            name = syntax.name_of(owner) or syntax.quote(syntax.parts(owner)[-1], 60)
            rules = _rules_named_by(link, marker)
            yield self._suppression(_span_of(node), marker, rules, lines, start, replacement, name)

    def _extent(self, annotation: syntax.Node) -> tuple[int, int]:
        """Return the offsets to blank. In `[A, B]` that takes a comma along, or the brackets."""
        holder = annotation.parent
        if holder is None or not self._content.startswith(b"[", holder.start_byte):
            return annotation.start_byte, annotation.end_byte
        if sum(part.type == annotation.type for part in syntax.parts(holder)) == 1:
            return holder.start_byte, holder.end_byte
        after = annotation.next_sibling
        last = after if after and after.type == "," else annotation
        return annotation.start_byte, last.end_byte


def _span_of(node: syntax.Node) -> _Span:
    (row, column), (last_row, last_column) = node.start_point, node.end_point
    before = node.prev_named_sibling
    line = syntax.line_of(before if before and before.end_point[0] == row else node)
    text, quoted = syntax.text(node), syntax.quote(node)
    span = _Span(text, quoted, node.start_byte, (row, column), (last_row, last_column), line)
    if node.type not in _LEADING_ANNOTATIONS:
        return span
    annotated = node
    while annotated.next_named_sibling and annotated.type in _BEFORE_DEFINITIONS:
        annotated = annotated.next_named_sibling
    return span._replace(annotated_to=annotated.end_point[0] + 1)


def _rules_named_by(annotation: syntax.Link, marker: Marker) -> list[str]:
    if marker.obeyed_by == COVERAGE:
        return []
    keywords = annotation.keywords
    arguments = [keywords["value"]] if "value" in keywords else annotation.arguments[:2]
    nodes = (node for argument in arguments for node in syntax.find(argument, syntax.STRINGS))
    strings = [syntax.string(node) or "" for node in nodes]
    if not marker.pattern:
        return strings
    matches = marker.regex.finditer("\n".join(strings))
    return [match.groupdict().get("rules") or "" for match in matches]


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _decode(content: bytes) -> str:
    return content.decode(errors="surrogateescape")
