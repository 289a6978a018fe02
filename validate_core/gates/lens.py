"""Reads the bars from the tables and the checklists of a lens."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from validate_core.errors import InputError
from validate_core.gates import advisory, columns
from validate_core.gates.columns import Kind
from validate_core.inputs.markdown import Bullet, Section, parse_markdown
from validate_core.records.bar import Bar
from validate_core.records.check import slug

_NOT_IN_FORCE = re.compile(
    r"(retired|former|old|removed|archived|deprecated|future|proposed|example|sample|non)"
    r"(-quality)?-(gate|metric)s?"
)
_DONE = re.compile(r"\b(definition-of-done|dod|done-(criteria|when|means))\b")
#: Where no heading says "Gates", one of these may stand above the bars.
_LIKE_GATES = re.compile(
    r"\b(quality|checks?|checklist|standards?|thresholds?|bars?|criteria|verification|validation"
    r"|requirements?|targets?|coverage|metrics|limits)\b"
)
_LONGEST_ID = 60


@functools.lru_cache(maxsize=4)
def read_lens(text: str, path: str, kind: Kind) -> tuple[Bar, ...]:
    """Return the rows under each Gates or Metrics heading, and a definition of done."""
    document = parse_markdown(text, path)
    sections = list(_sections_under(document, re.compile(rf"\b{kind}s?\b")))
    bars = _rows(sections, kind)
    if kind == "gate":
        done = [each for each in _sections_under(document, _DONE) if each not in sections]
        listed = [*done, *sections] if bars is None else _sections_under(document, _DONE)
        more = [*(_rows(done, kind) or ()), *_checklist(listed, path)]
        if bars is None and not (more or sections):
            similar = list(_sections_under(document, _LIKE_GATES))
            more = _rows(similar, kind) or list(_checklist([document, *similar], path))
            # A table of commands or tools is one of checks, under any heading.
            anywhere = list(_sections_under(document, re.compile("")))
            more = more or _rows(anywhere, kind, needs_tools=True) or []
        bars = [*(bars or ()), *more] if more else bars
    if bars is None:
        tables = [table for section in sections for table in section.tables()]
        line = (tables or sections)[0].line if sections else 1
        cause = f"no table `{columns.header_of(kind)}` under a heading `## {kind.title()}s`"
        raise InputError(cause + ", and no checklist" * (kind == "gate"), path, line)
    return with_unique_ids(bars)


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


def _sections_under(
    section: Section, heading: re.Pattern[str], inside: bool = False
) -> Iterator[Section]:
    title = slug(section.title)
    if _NOT_IN_FORCE.fullmatch(title):
        return
    if inside := inside or bool(heading.search(title)):
        yield section
    for subsection in section.subsections:
        yield from _sections_under(subsection, heading, inside)


def _rows(
    sections: Sequence[Section], kind: Kind, *, needs_tools: bool = False
) -> list[Bar] | None:
    """Return the bars of the sections' tables, or None if no table holds any.

    Beside a table with the usual columns, one with others counts only if it has commands.
    """
    tables = [table for section in sections for table in section.tables()]
    if kind == "gate":
        tables = [table for table in tables if not columns.is_of_kind(table, "metric")]
    has_usual = any(columns.layout_of(table, kind, is_lenient=False) for table in tables)
    found = []
    for table in tables:
        usual = columns.layout_of(table, kind, is_lenient=False)
        layout = usual or columns.layout_of(table, kind, is_lenient=True)
        if needs_tools and not (layout and (layout.commands or layout.tools)):
            continue
        if layout and (usual or layout.commands or not has_usual):
            found.append(list(columns.bars_of(table, layout, kind)))
    return [bar for bars in found for bar in bars] if found else None


def _checklist(sections: Iterable[Section], path: str) -> Iterator[Bar]:
    """Yield a bar for each item with a box. Whether it is ticked is only a claim."""
    for section in sections:
        # In a definition of done, an item is a bar even if its box was left out.
        has_boxes = any(_items(section.bullets, needs_box=True))
        for item in _items(section.bullets, not (has_boxes and _DONE.search(slug(section.title)))):
            text = " ".join(item.text.split())
            title, text = (item.label, " ".join(item.value.split())) if item.label else (text, text)
            # It has no other cell in which to name its evidence.
            bar = Bar(slug(title), "gate", title, text or title, f"{path}:{item.line}")
            bar = advisory.with_marks(bar)
            if bar.id:
                yield replace(bar, id=bar.id[:_LONGEST_ID].rstrip("-"), how=_evidence(bar))


def _items(bullets: Iterable[Bullet], needs_box: bool) -> Iterator[Bullet]:
    for bullet in bullets:
        inner = list(_items(bullet.children, needs_box=True))
        is_subheading = inner and bullet.text.rstrip().endswith(":")
        if (bullet.checked is not None or not (needs_box or inner)) and not is_subheading:
            yield bullet
        yield from inner


def _evidence(bar: Bar) -> str:
    """Return what an item has in place of "How checked"."""
    return "manual" if re.search(r"(?i)\b(manual|review|approv|sign(ed)?.off)", bar.text) else ""
