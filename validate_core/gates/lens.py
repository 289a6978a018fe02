"""Reads the bars from the tables of a lens."""

from __future__ import annotations

import difflib
import functools
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from validate_core.errors import InputError
from validate_core.inputs.markdown import Section, Table, parse_markdown
from validate_core.records.bar import Bar
from validate_core.records.check import slug

Kind = Literal["gate", "metric"]

_HOW = ("How it is checked", "How it's checked", "Checked by", "How verified", "How measured")
_PROOF = ("How", "Check", "Verification", "Evidence", "Method")
#: For each field of a bar, its column's name and then the others that people give it.
_COLUMNS: dict[Kind, dict[str, tuple[str, ...]]] = {
    "gate": {
        "title": ("Dimension", "Dimensions", "Gate", "Quality gate"),
        "text": ("Bar", "Bars", "Threshold", "Target"),
        "how": ("How checked", "HowChecked", *_HOW, "Proof", *_PROOF),
    },
    "metric": {
        "title": ("Metric", "Metrics", "Measure", "KPI"),
        "baseline": ("Baseline", "Base line", "Current", "Today", "Before", "Now"),
        "text": ("Target", "Targets", "Goal", "Bar", "Threshold"),
        "how": ("Proof", "How checked", *_HOW, *_PROOF),
    },
}
_NOT_IN_FORCE = re.compile(
    r"(retired|former|old|removed|archived|deprecated|future|proposed|example|sample|non)"
    r"(-quality)?-(gate|metric)s?"
)


@functools.lru_cache(maxsize=4)
def read_lens(text: str, path: str, kind: Kind) -> tuple[Bar, ...]:
    """Return the rows of every table under a Gates or Metrics heading. There may be none."""
    sections = list(_lens_sections(parse_markdown(text, path), kind))
    tables = [table for section in sections for table in section.tables()]
    if not (ours := [table for table in tables if _holds_bars(table, kind)]):
        line = (tables or sections)[0].line if sections else 1
        cause = f"no table `{_header(kind)}` under a heading `## {kind.title()}s`"
        raise InputError(cause, path, line)
    return with_unique_ids([bar for table in ours for bar in _bars(table, kind)])


def with_unique_ids(bars: list[Bar]) -> tuple[Bar, ...]:
    """Return `bars` with numbered ids where titles repeat: `security`, then `security-2`."""
    taken = {bar.id for bar in bars}
    counts: dict[str, int] = {}
    unique = []
    for bar in bars:
        name = bar.id
        if name in counts:
            while name in taken:
                counts[bar.id] += 1
                name = f"{bar.id}-{counts[bar.id]}"
            taken.add(name)
        counts.setdefault(bar.id, 1)
        unique.append(replace(bar, id=name))
    return tuple(unique)


def _header(kind: Kind) -> str:
    return "| " + " | ".join(names[0] for names in _COLUMNS[kind].values()) + " |"


def _lens_sections(section: Section, kind: Kind, inside: bool = False) -> Iterator[Section]:
    title = slug(section.title)
    if _NOT_IN_FORCE.fullmatch(title):
        return
    if inside := inside or not {kind, f"{kind}s"}.isdisjoint(title.split("-")):
        yield section
    for subsection in section.subsections:
        yield from _lens_sections(subsection, kind, inside)


def _holds_bars(table: Table, kind: Kind) -> bool:
    """Return whether a table holds bars, and is no legend. Raise InputError if it nearly does."""
    columns = _COLUMNS[kind]
    places = {field: table.column(*names) for field, names in columns.items()}
    missing = [field for field, place in places.items() if place is None]
    if len(places) - len(missing) < 2:
        return False
    others = [slug(name) for at, name in enumerate(table.headers) if at not in places.values()]
    for field in missing:
        name = columns[field][0]
        if field in ("title", "text") or difflib.get_close_matches(slug(name), others):
            cause = f"the table has no `{name}` column; its header should be `{_header(kind)}`"
            raise InputError(cause, table.name, table.line)
    return True


def _bars(table: Table, kind: Kind) -> Iterator[Bar]:
    places = {field: table.column(*names) for field, names in _COLUMNS[kind].items()}
    for row in table.rows():
        title, text, how, baseline = (
            row.cell(places.get(field)) for field in ("title", "text", "how", "baseline")
        )
        if row.cells == table.headers:
            continue
        if slug(title):
            yield Bar(slug(title), kind, title, text, f"{table.name}:{row.line}", how, baseline)
        elif slug(text + how + baseline):
            name = _COLUMNS[kind]["title"][0]
            raise InputError(f"this row needs a name in its `{name}` cell", table.name, row.line)
