"""Builds a `Document` from markdown-it's tokens."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode as Node

from validate_core.errors import InputError
from validate_core.inputs.markdown_model import (
    Bullet,
    Document,
    Fence,
    Hyperlink,
    Line,
    Paragraph,
    Row,
    Section,
    Table,
)
from validate_core.inputs.text import NESTING_LIMIT, TOO_DEEP

_FRONT_MATTER = re.compile(r"---[ \t]*\n[\w-]+:.*\n(?:.*\n)*?---[ \t]*(?:\n|\Z)")
# On a Mac, the key that types `#` makes a no-break space of the next blank.
_MARK_AND_WIDE_SPACE = re.compile(r"^( *(?:#{1,6}|[-*+]))[\u00a0\u3000]", re.MULTILINE)
# Pasted from a terminal, it would hide the mark that begins a heading, an item or a row.
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_PIPE = re.compile(r"(?<!\\)\|")
_TAG = re.compile(r"<(/?)([a-z][a-z0-9]*)", re.IGNORECASE)
_HTML_HEADING = re.compile(r"<h([1-6])\b[^<>]*>(.{1,500}?)</h\1>", re.IGNORECASE)
_SUPERSCRIPT = re.compile(r"<sup>(-?[0-9]+)</sup>")
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
# Characters with no width, and the marks of footnotes.
_INVISIBLE = re.compile(r"[\u200b\u2060\ufeff\u00ad]|\[\^[\w-]{1,40}\]")
_MAX_LABELS = 20
_TASK_BOX = re.compile(r"\[([ xX])\](?:\s+|$)")
_PLAIN_LABEL = re.compile(r"([^:`\n]{1,60}):(?:\s+|$)")
# Any other tag, such as <port>, was meant as text.
_TAG_TEXT = {"br": "; ", "code": "`", "tt": "`", "li": "; "} | dict.fromkeys(
    ("a", "b", "i", "u", "p", "em", "strong", "span", "div", "small", "sub", "kbd", "img", "ul"), ""
)


def build_document(text: str, name: str) -> Document:
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    text = _COLOUR.sub("", text)
    text = _MARK_AND_WIDE_SPACE.sub(r"\1 ", text)
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    # The parser drops what is past its limit without a word, and a list takes two of its levels.
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * NESTING_LIMIT + 10})
    try:
        tokens = parser.enable(["table", "strikethrough"]).parse(text)
    except RecursionError:
        raise InputError(TOO_DEEP, name) from None
    _check_nesting(tokens, name)
    builder = _DocumentBuilder(text.removesuffix("\n").split("\n"), name)
    for token in tokens:
        # Inline parts stay flat tokens: their nesting has no bound.
        token.meta["parts"], token.children = token.children or [], None
    builder.add_blocks(Node(tokens).children)
    return builder.document


def _check_nesting(tokens: Sequence[Token], name: str) -> None:
    depth = 0
    for token in tokens:
        if token.tag in ("blockquote", "ul", "ol"):
            depth += token.nesting
            if depth > NESTING_LIMIT:
                raise InputError(TOO_DEEP, name, token.map[0] + 1 if token.map else None)


class _DocumentBuilder:
    def __init__(self, lines: list[str], name: str) -> None:
        self.lines = lines
        self.name = name
        self.document = Document(0, "", 1, len(lines))
        self.open: list[Section] = [self.document]
        self.depth = 0

    @property
    def section(self) -> Section:
        return self.open[-1]

    def add_blocks(self, nodes: Sequence[Node], in_bullet: bool = False) -> list[Bullet]:
        """Add each block to its section. The bullets inside a bullet are returned instead."""
        bullets: list[Bullet] = []
        for node in nodes:
            if _is_label_above_rule(node):
                self._add_paragraph(node, in_bullet)
            elif node.type == "heading":
                self._open_section(int(node.tag[1]), _text(node), self._span(node)[0])
                self.section.links += _links(node, self._span(node)[0])
            elif node.type in ("bullet_list", "ordered_list"):
                holder = bullets if in_bullet else self.section.bullets
                holder.extend([self._bullet(item) for item in node.children])
            elif node.type == "blockquote":
                bullets += self.add_blocks(node.children, in_bullet)
            elif node.type == "table":
                self._add_table(node)
            elif node.type == "fence":
                self.section.fences.append(self._fence(node))
            elif node.type == "html_block":
                self._add_html(node)
            elif node.type == "paragraph":
                self._add_paragraph(node, in_bullet)
        return bullets

    def _span(self, node: Node) -> tuple[int, int]:
        start, end = node.map or (0, 1)
        end = min(end, len(self.lines))
        while end > start + 1 and not self.lines[end - 1].strip():
            end -= 1
        return start + 1, end

    def _open_section(self, level: int, title: str, line: int) -> None:
        while self.section.level >= level:
            self.open.pop().end_line = line - 1
        section = Section(level, title, line, len(self.lines))
        self.section.subsections.append(section)
        self.open.append(section)

    def _fence(self, node: Node) -> Fence:
        return Fence("".join(node.info.split()[:1]), node.content, *self._span(node))

    def _bullet(self, item: Node) -> Bullet:
        paragraphs = [node for node in item.children if node.type == "paragraph"]
        text = "\n".join(map(_text, paragraphs))
        checked = None
        if box := _TASK_BOX.match(text):
            checked, text = box[1] != " ", text[box.end() :]
        label, value = _bold_label(_parts(paragraphs[0]), text) if paragraphs else ("", text)
        if not label and (plain := _PLAIN_LABEL.match(text)):
            label, value = plain[1].strip(), text[plain.end() :]
        self.depth += 1
        children = tuple(self.add_blocks(item.children, in_bullet=True))
        self.depth -= 1
        fences = tuple(self._fence(node) for node in item.children if node.type == "fence")
        return Bullet(text, *self._span(item), label, value, checked, children, fences)

    def _add_paragraph(self, node: Node, in_bullet: bool) -> None:
        line, end_line = self._span(node)
        self.section.links += _links(node, line)
        self._find_stray_rows(node.children[0].content, line)
        self.section.lines += _lines(node, line, self.depth)
        if not in_bullet:
            text = _text(node)
            paragraph = Paragraph(text, line, end_line, *_bold_label(_parts(node), text))
            self.section.paragraphs.append(paragraph)

    def _add_html(self, node: Node) -> None:
        line = self._span(node)[0]
        shown = _without_comments(node.content)
        if heading := _HTML_HEADING.match(shown.strip()):
            self._open_section(int(heading[1]), re.sub("<[^<>]*>", "", heading[2]).strip(), line)
        if "<table" in shown.lower():
            self._add_broken_table(
                "an HTML table can't be read; write it as a markdown table", line
            )
        if not shown.lstrip().lower().startswith("<pre"):
            self._find_stray_rows(shown, line)

    def _add_table(self, node: Node) -> None:
        line, end_line = self._span(node)
        header, *body = [row for part in node.children for row in part.children]
        width = len(header.children)
        rows = []
        for row in body:
            number = self._span(row)[0]
            typed = _cells(_without_comments(self.lines[number - 1]))
            rows.append(Row(tuple(map(_text, row.children)), number, any(typed[width:])))
            self.section.links += [link for cell in row.children for link in _links(cell, number)]
        headers = tuple(map(_text, header.children))
        self.section.rendered_tables.append(Table(self.name, headers, line, end_line, tuple(rows)))
        following = _without_comments("".join(self.lines[end_line : end_line + 1]))
        if len(cells := _cells(following)) > 1 and any(cells):
            cause = "this row is not part of the table above; begin it with `|`, not indented"
            self._add_broken_table(cause, end_line + 1)

    def _find_stray_rows(self, source: str, first_line: int) -> None:
        widths = [len(table.headers) for table in self.section.rendered_tables[-1:]]
        lines = _without_comments(source).split("\n")
        for number, typed in enumerate(lines, first_line):
            if "|" in typed and "-" in typed and not typed.strip("|-: \t"):
                cause = "this is not rendered as a table: the `---` row needs one cell for each "
                return self._add_broken_table(
                    cause + "of the header's, and a blank line above both", number
                )
        for number, typed in enumerate(lines, first_line):
            cells = _cells(re.sub("`[^`]*`", "code", typed))
            fits = typed.lstrip().startswith("|") or len(cells) in widths
            if fits and len(cells) > 1 and any(cells):
                cause = "this row is in no table; a table needs a header and a `---` row, "
                return self._add_broken_table(
                    cause + "and ends at a blank line or a comment", number
                )
        return None

    def _add_broken_table(self, cause: str, line: int) -> None:
        self.section.broken_tables.append(InputError(cause, self.name, line))


def _without_comments(source: str) -> str:
    return _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), source)


def _cells(line: str) -> list[str]:
    """Return the cells of a row as it was typed. Its outer pipes are optional."""
    cells = [cell.strip() for cell in _PIPE.split(line.lstrip("> \t").rstrip())]
    start = 0 if cells[0] else 1
    end = len(cells) if cells[-1] else len(cells) - 1
    return cells[start:end]


def _parts(node: Node) -> list[Token]:
    return list(node.children[0].meta["parts"]) if node.children else []


def _text(node: Node) -> str:
    """Return a node's text, without struck-out words unless there are no others."""
    parts = _parts(node)
    return _join(list(_without_strikethrough(parts))) or _join(parts)


def _without_strikethrough(parts: Sequence[Token]) -> Iterator[Token]:
    depth = 0
    for part in parts:
        tag = _TAG.match(part.content) if part.type == "html_inline" else None
        if tag and tag[2].lower() in ("s", "del", "strike"):
            depth += -1 if tag[1] else 1
        elif part.tag == "s":
            depth += part.nesting
        elif depth <= 0:
            yield part


def _join(parts: Sequence[Token]) -> str:
    text = "".join(map(_part_text, parts))
    text = _SUPERSCRIPT.sub(lambda raised: raised[1].translate(_RAISED), text)
    return text.strip().strip(";").strip()


def _part_text(part: Token) -> str:
    if part.type == "code_inline":
        ticks = "`" * (1 + max(map(len, re.findall("`+", part.content)), default=0))
        pad = " " if len(ticks) > 1 else ""
        return f"{ticks}{pad}{part.content}{pad}{ticks}"
    if part.type in ("softbreak", "hardbreak"):
        return "\n"
    if part.type == "html_inline":
        tag = _TAG.match(part.content)
        return _TAG_TEXT.get(tag[2].lower(), part.content) if tag else ""
    return _INVISIBLE.sub("", part.content)


def _lines(node: Node, line: int, depth: int) -> Iterator[Line]:
    opens_item = bool(node.parent and node.parent.type == "list_item" and not node.previous_sibling)
    rows: list[list[Token]] = [[]]
    for part in _parts(node):
        if part.type in ("softbreak", "hardbreak"):
            rows.append([])
        else:
            rows[-1].append(part)
    for row in rows:
        for parts in _cut_at_labels(row):
            text = _join(list(_without_strikethrough(parts))) or _join(parts)
            if opens_item and (box := _TASK_BOX.match(text)):
                text = text[box.end() :]
            yield Line(text, line, depth, opens_item, *_bold_label(parts, text))
        line += 1 + sum(part.content.count("\n") for part in row)
        opens_item = False


def _cut_at_labels(row: list[Token]) -> Iterator[list[Token]]:
    """Split a line at its bold labels: `**Layer:** 1 | **Status:** done` is two lines of a form."""
    bold = [at for at, part in enumerate(row) if part.type == "strong_open"]
    start = 0
    for at, end in itertools.pairwise([*bold[1:_MAX_LABELS], len(row)]):
        head, tail = row[start:at], row[at:end]
        if all(_bold_label(head, _join(head))) and _bold_label(tail, _join(tail))[0]:
            if head[-1].type == "text":
                head[-1] = head[-1].copy(content=head[-1].content.rstrip(" |·•,"))
            yield head
            start = at
    yield row[start:]


def _is_label_above_rule(node: Node) -> bool:
    """Return whether it is a heading by accident: `**Label:** value` with `---` right below."""
    if node.type != "heading" or node.markup != "-":
        return False
    return any(line.label for line in _lines(node, 0, 0))


def _bold_label(parts: Sequence[Token], text: str) -> tuple[str, str]:
    """Return the label and value of `**Label:** value`, or "" and the whole text."""
    kinds = [part.type for part in parts]
    if "strong_open" in kinds and "strong_close" in kinds:
        bold = _join(parts[kinds.index("strong_open") : kinds.index("strong_close")])
        rest = text.removeprefix(bold).lstrip()
        if bold and text.startswith(bold) and (bold[-1] in ":：" or rest.startswith((":", "："))):
            return bold.rstrip(":： "), rest if bold[-1] in ":：" else rest[1:].lstrip()
    return "", text


def _links(node: Node, line: int) -> Iterator[Hyperlink]:
    parts = _parts(node)
    start = 0
    for index, part in enumerate(parts):
        if part.type == "link_open":
            start = index
        elif part.type == "link_close":
            yield Hyperlink(
                _join(parts[start:index]), unquote(str(parts[start].attrs["href"])), line
            )
        elif part.type == "image":
            yield Hyperlink(part.content, unquote(str(part.attrs["src"])), line)
        line += part.type in ("softbreak", "hardbreak")
