"""Suppressions in source files, read from comments and attributes, never from strings."""

from __future__ import annotations

import bisect
import functools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from validate_core.api import Diagnostic, Location, fingerprint, syntax
from validate_plugins.guard.suppressions import markers
from validate_plugins.guard.suppressions.markers import Marker
from validate_plugins.guard.suppressions.suspects import Suspect

_MAY_HAVE_ONE = re.compile(
    rb"noqa|nosec|nosem|nosonar|nopmd|ignore|disable|pragma|suppress|generated|exclude|@ts-"
    rb"|eslint|checkstyle|gitleaks|mypy:|py(right|lint):|no_type_check",
    re.IGNORECASE,
)
_ATTRIBUTES = ("annotation", "marker_annotation", "attribute", "decorator")
_LAST_LINE = 1 << 30
#: Of the code under a suppression, how much an acceptance is tied to.
_MOST_LINES = 2000
_FEW_ON_A_LINE = 10
_NEAR = 100


@dataclass(frozen=True, eq=False)
class Suppression(Suspect):
    source: syntax.Source
    #: The rules that it names; none for a blanket.
    rules: tuple[str, ...]
    lines: range
    #: The code that it stands by, without its layout.
    anchor: str
    #: The offsets of its text, and what to put there to switch it off.
    start: int
    blank: bytes

    @property
    def is_whole_file(self) -> bool:
        return self.lines.start == 0

    @property
    def is_for_security(self) -> bool:
        is_tool = markers.SECURITY_TOOLS.match(self.tools)
        return bool(is_tool or any(map(markers.SECURITY_RULES.fullmatch, self.rules)))

    def fit(self, found: Diagnostic) -> int:
        place = found.place
        if not (place and place.path == self.place.path and (place.line or 1) in self.lines):
            return 0
        is_named = any(rule.lower() in found.rule.lower() for rule in self.rules)
        return 4 + 2 * is_named + (place.line == self.place.line)


def suppressions_in(source: syntax.Source | None) -> Sequence[Suppression]:
    if source is None or not _MAY_HAVE_ONE.search(source.content):
        return ()
    return list(_Reader(source).read())


class _Reader:
    def __init__(self, source: syntax.Source) -> None:
        self._source = source
        self._lines = source.content.split(b"\n")
        self._indents = [len(line) - len(line.lstrip(b" \t#")) for line in self._lines]
        self._last_line = source.content.rstrip().count(b"\n") + 1
        self._ends: dict[str, list[int]] = {}
        self._on_row = Counter[int]()
        self._digest = functools.cache(self._digest_of)
        code = (node for node in syntax.parts(source.root) if not _is_preamble(node))
        self._code_starts = next((node.start_byte for node in code), len(source.content))

    def read(self) -> Iterator[Suppression]:
        language = self._source.language.name
        for node in self._nodes():
            if node.type in syntax.COMMENTS:
                yield from self._marked(node, markers.COMMENT_MARKERS[language])
            elif node.type.startswith("preproc_"):
                yield from self._marked(node, markers.PRAGMAS)
            else:
                yield from self._attribute(node)

    def _nodes(self) -> Iterator[syntax.Node]:
        """Only those around a telling word: a walk of the whole tree would take longer."""
        holders = {*syntax.COMMENTS, *_ATTRIBUTES, "preproc_pragma", "preproc_nullable"}
        holders -= {"attribute"} if self._source.language.name == "python" else {"decorator"}
        last = None
        for word in _MAY_HAVE_ONE.finditer(self._source.content):
            node = self._source.root.descendant_for_byte_range(word.start(), word.end())
            for _ in range(4):
                node = node.parent if node and node.type not in holders else node
            if node and node.type in holders and node != last:
                last = node
                yield node

    def _marked(self, node: syntax.Node, known: Sequence[Marker]) -> Iterator[Suppression]:
        said, starts = syntax.text(node), set()
        for marker in known:
            match = marker.pattern.search(said)
            if match is None or match.start() in starts:
                continue
            starts.add(match.start())
            rules = re.split(r"[\s,]+", (match.groupdict().get("rules") or "").strip())
            start = node.start_byte + len(said[: match.start()].encode())
            # Letters for letters, so that no line moves and the comment stays one.
            blank = re.sub(rb"[A-Za-z0-9]", b"z", match[0].encode())
            if node.type not in syntax.COMMENTS:
                blank = match[0].encode().replace(b"disable", b"restore")
            lines = self._reach(node, marker)
            yield self._made(node, marker.tools, rules, lines, start, blank)

    def _reach(self, node: syntax.Node, marker: Marker) -> range:
        line, end = syntax.line_of(node), node.end_point[0] + 1
        is_alone = node.start_point[1] <= self._indents[line - 1]
        is_on_top = is_alone and node.start_byte < self._code_starts
        is_first = is_on_top and self._source.language.name == "python"
        if marker.reach == "file" or (is_first and "type:" in syntax.text(node)[:8]):
            return range(_LAST_LINE)
        if marker.reach == "block" and is_alone:
            last = self._end_of_block(marker.until, line)
            is_whole = is_on_top and last >= self._last_line
            return range(0 if is_whole else line, last)
        if is_alone or marker.reach == "next":
            return range(line, end + 3)
        # A tool may cite the first line of the statement whose last line has the comment.
        before = node.prev_named_sibling
        is_same = before and before.end_point[0] == node.start_point[0]
        return range(syntax.line_of(before) if before and is_same else line, end + 1)

    def _end_of_block(self, until: str, line: int) -> int:
        if until not in self._ends:
            ends = re.compile(until.encode()).search
            self._ends[until] = [n for n, text in enumerate(self._lines, 1) if ends(text)]
        later = bisect.bisect_right(self._ends[until], line)
        return next(iter(self._ends[until][later : later + 1]), _LAST_LINE)

    def _attribute(self, node: syntax.Node) -> Iterator[Suppression]:
        inner = syntax.parts(node)[0] if node.type == "decorator" else node
        link = syntax.chain(inner)[-1]
        tools = markers.ATTRIBUTES.get(link.name)
        if tools is None:
            return
        named = [link.keywords["value"]] if "value" in link.keywords else link.arguments[:2]
        strings = (each for value in named for each in syntax.find(value, syntax.STRINGS))
        rules = [syntax.string(each) or "" for each in strings]
        if self._source.language.name == "csharp":
            rules = [rule.partition(":")[0] for rule in rules[1:]]
        holder = node.parent or node
        owner = holder if node.type == "decorator" else holder.parent or holder
        lines = range(syntax.line_of(owner), owner.end_point[0] + 2)
        start, end = _extent(node)
        blank = re.sub(rb"[^\n]", b" ", self._source.content[start:end])
        is_global = holder.type == "global_attribute"
        is_whole = is_global and "Target" not in link.keywords
        reach = range(0 if is_whole else 1, _LAST_LINE) if is_global else lines
        rules = [] if tools == markers.COVERAGE else rules
        name = syntax.name_of(owner) or syntax.quote(syntax.parts(owner)[-1], 60)
        yield self._made(node, tools, rules, reach, start, blank, name)

    def _made(
        self,
        node: syntax.Node,
        tools: str,
        rules: Sequence[str],
        lines: range,
        start: int,
        blank: bytes,
        anchor: str = "",
    ) -> Suppression:
        is_blanket = any(rule.lower() in markers.EVERY_RULE for rule in rules)
        named = () if is_blanket else tuple(filter(None, rules))
        row = node.start_point[0]
        self._on_row[row] += 1
        if lines.start and not anchor:
            anchor = self._code_by(node).decode(errors="replace")
        anchor = re.sub(r"[\s,;]+", "", anchor).replace("'", '"')
        first = max(lines.start - 1, 0)
        covered = self._digest(first, min(lines.stop - 1, first + _MOST_LINES))
        content = tools, named, anchor, covered
        place, written = Location(self._source.path, row + 1), f"`{syntax.quote(node)}`"
        return Suppression(
            place, written, tools, content, self._source, named, lines, anchor, start, blank
        )

    def _code_by(self, node: syntax.Node) -> bytes:
        """The code before it on its line, or else the next that follows."""
        (row, column), (last_row, last_column) = node.start_point, node.end_point
        # Minified code has them all on one line.
        width = _NEAR if self._on_row[row] > _FEW_ON_A_LINE else len(self._source.content)
        before = self._lines[row][max(column - width, 0) : column].strip(b" \t#")
        after = self._lines[last_row][last_column : last_column + width]
        return next(filter(bytes.strip, (before, after, *self._lines[row + 1 : row + 4])), b"")

    def _digest_of(self, first: int, last: int) -> str:
        return fingerprint(b"".join(self._lines[first:last]).translate(None, b" \t"))


def _is_preamble(node: syntax.Node) -> bool:
    return node.type.startswith(("preproc_", "hash_bang", "using_directive", "import_statement"))


def _extent(attribute: syntax.Node) -> tuple[int, int]:
    """With the brackets or the comma that C# would miss it by."""
    holder = attribute.parent
    if attribute.type != "attribute" or holder is None:
        return attribute.start_byte, attribute.end_byte
    if sum(part.type == "attribute" for part in syntax.parts(holder)) == 1:
        return holder.start_byte, holder.end_byte
    after = attribute.next_sibling
    return attribute.start_byte, (after if after and after.type == "," else attribute).end_byte
