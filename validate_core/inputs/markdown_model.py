"""The parts of a markdown document, as `parse_markdown` returns them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from validate_core.errors import InputError
from validate_core.records.check import slug

_NUMBERING = re.compile(r"^(?:[0-9]+-)+")
_REMARK = re.compile(r"[(（]| / |(?<=[A-Za-z])\W*[^\W\x00-\x7f]")


class Line(NamedTuple):
    """One line of a paragraph or a list item, for forms that have a label on each line."""

    text: str
    line: int
    #: How many lists it is nested in.
    depth: int
    #: It is the first line of a list item.
    opens_item: bool
    #: As in `Paragraph`.
    label: str = ""
    value: str = ""


class Paragraph(NamedTuple):
    text: str
    line: int
    end_line: int
    #: Of `**Label:** value`. With no bold label, `label` is empty and `value` is the text.
    label: str = ""
    value: str = ""


class Fence(NamedTuple):
    language: str
    content: str
    #: The line of the opening fence.
    line: int
    end_line: int


class Hyperlink(NamedTuple):
    """A link or an image."""

    text: str
    target: str
    line: int


class Bullet(NamedTuple):
    """A list item. Its lines include those of its children."""

    text: str
    line: int
    end_line: int
    #: Of `**Label:** value`, `**Label**: value` or `Label: value`; else empty, and the text.
    label: str = ""
    value: str = ""
    #: Whether its task box is ticked, or None if it has no box.
    checked: bool | None = None
    children: tuple[Bullet, ...] = ()
    fences: tuple[Fence, ...] = ()


class Row(NamedTuple):
    cells: tuple[str, ...]
    line: int
    #: It was typed with more cells than the header has, so GitHub drops its end.
    cut: bool = False

    def cell(self, column: int | None) -> str:
        return "" if column is None else self.cells[column]


class Table(NamedTuple):
    name: str
    headers: tuple[str, ...]
    line: int
    end_line: int
    #: Including blank and cut rows.
    all_rows: tuple[Row, ...]

    def column(self, *aliases: str) -> int | None:
        """Return the index of the column with the first of these names that the table has."""
        whole = [slug(header) or header for header in self.headers]
        bare = [bare_name(header) for header in self.headers]
        for alias in aliases:
            wanted = slug(alias) or alias
            headers = whole if wanted in whole else bare
            if headers.count(wanted) > 1:
                raise InputError(f"the table has two `{alias}` columns", self.name, self.line)
            if wanted in headers:
                return headers.index(wanted)
        return None

    def rows(self) -> tuple[Row, ...]:
        """Return the rows that are not blank. Raise InputError for one that GitHub would cut."""
        for row in self.all_rows:
            if row.cut:
                cause = (
                    f"this row has more cells than the {len(self.headers)} of its header, so its "
                    "end would be lost; write a `|` inside a cell as `\\|`, even in code"
                )
                raise InputError(cause, self.name, row.line)
        return tuple(row for row in self.all_rows if "".join(row.cells).strip("-–—….: "))


@dataclass
class Section:
    """A heading and what is under it. The lists hold its own parts, not its subsections'."""

    level: int
    title: str
    line: int
    end_line: int = 0
    subsections: list[Section] = field(default_factory=list)
    paragraphs: list[Paragraph] = field(default_factory=list)
    bullets: list[Bullet] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    fences: list[Fence] = field(default_factory=list)
    links: list[Hyperlink] = field(default_factory=list)
    rendered_tables: list[Table] = field(default_factory=list)
    #: For each place that was typed as table rows, but isn't rendered as any.
    broken_tables: list[InputError] = field(default_factory=list)

    def tables(self) -> tuple[Table, ...]:
        """Return its own tables. Raise InputError if rows have fallen out of a table."""
        if self.broken_tables:
            raise self.broken_tables[0]
        return tuple(self.rendered_tables)

    def walk(self) -> Iterator[Section]:
        """Yield this section, then all sections below it, in the order of the file."""
        yield self
        for section in self.subsections:
            yield from section.walk()

    def find(self, *titles: str) -> tuple[Section, ...]:
        """Return the sections, at any depth, whose title begins with one of `titles`."""
        starts = tuple(f"{slug(title)}-" for title in titles)
        return tuple(found for found in self.walk() if _begins(found.title, starts))

    def labelled(self, *labels: str) -> Bullet | None:
        """Return its first bullet with one of these labels, in any letter case."""
        wanted = set(map(slug, labels))
        return next((bullet for bullet in self.bullets if slug(bullet.label) in wanted), None)


class Document(Section):
    """A whole file: the section of level 0, whose own parts stand before any heading."""


def bare_name(label: str) -> str:
    """Return the label's slug without a remark: "Status（状态）" gives "status"."""
    return slug(_REMARK.split(label, maxsplit=1)[0])


def _begins(title: str, starts: tuple[str, ...]) -> bool:
    """Return whether the title's slug has one of `starts`, also after a number as in "2. Meta"."""
    for name in (slug(title), bare_name(title)):
        if f"{name}-".startswith(starts) or f"{_NUMBERING.sub('', name)}-".startswith(starts):
            return True
    return False
