"""A contract's markdown to a `Contract`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import PurePosixPath

from validate_core.api import (
    Document,
    InputError,
    Line,
    Section,
    Table,
    code_spans,
    parse_markdown,
    read_fields,
    slug,
)
from validate_plugins.claims.command_spans import BRACKETS

_META = {
    "Spec": ("Specification", "Spec file", "Spec path"),
    "Status": (),
    "Max Iterations": ("Maximum Iterations", "Max Iteration"),
    "Pass Threshold": ("Threshold", "Passing Threshold", "Pass Score"),
}
_CRITERION = ("Criterion", "Criteria", "Acceptance Criterion", "Acceptance Criteria")
_METHOD = ("Verification Method", "Verification", "Method", "How checked", "How verified")
_HEADER = "| # | Criterion | Verification Method | Status |"
_NUMBER = r"([0-9]{1,6}(?:[.,][0-9]{1,6})?)"
_THRESHOLD = re.compile(
    rf"(?:≥|>=|at least)?\s*{_NUMBER}\s*(?:(?:/|out of|of)\s*{_NUMBER}|(%))?\D*"
)


@dataclass(frozen=True)
class Criterion:
    id: str
    text: str
    method: str
    #: Its Status cell, which proves nothing.
    claim: str
    line: int


@dataclass(frozen=True)
class Contract:
    path: str
    criteria: tuple[Criterion, ...]
    threshold: Fraction
    max_iterations: int
    #: The path or address of its spec; None if it names none.
    spec: str | None
    #: The line of each Meta label that it has.
    lines: Mapping[str, int]
    document: Document

    @property
    def feature(self) -> str:
        return slug(PurePosixPath(self.path).stem) or "contract"

    def place_of(self, label: str) -> str:
        return f"{self.path}:{self.lines.get(label, 1)}"


def read_contract(text: str, path: str) -> Contract:
    document = parse_markdown(text, path)
    criteria = _criteria(document, path)
    meta = _meta(document, path)
    return Contract(
        path,
        criteria,
        _threshold(meta.get("Pass Threshold"), path),
        _max_iterations(meta.get("Max Iterations"), path),
        _spec(meta.get("Spec"), document),
        {label: line.line for label, line in meta.items()},
        document,
    )


def _meta(document: Document, path: str) -> dict[str, Line]:
    """Under another heading too: a threshold that was overlooked would silently be 80."""
    sections = document.find("Meta", "Metadata") or [
        section for section in document.walk() if any(map(_states_limit, section.lines))
    ]
    named = [each for section in sections if section.level > 1 for each in section.walk()]
    forms = [_with_rows_as_lines(section) for section in named or sections]
    return {
        label: field.entries[0] if field.entries else field.head._replace(text="")
        for label, field in read_fields(forms, _META, path).items()
    }


def _states_limit(line: Line) -> bool:
    return slug(line.text).startswith(("pass-threshold", "max-iterations"))


def _with_rows_as_lines(section: Section) -> Section:
    rows = [
        Line(": ".join(cells), number, 0, False, cells[0].rstrip(":") or "-", cells[1])
        for table in section.rendered_tables
        for cells, number in [(table.headers, table.line), *(row[:2] for row in table.rows())]
        if len(cells) == 2
    ]
    if wide := [table for table in section.rendered_tables if len(table.headers) != 2]:
        raise InputError("write Meta as bullets: `- **Label**: value`", wide[0].name, wide[0].line)
    return Section(section.level, section.title, section.line, lines=section.lines + rows)


def _bare(given: Line) -> str:
    return BRACKETS.sub("", given.text).replace("`", "").strip().lower()


def _threshold(given: Line | None, path: str) -> Fraction:
    if given is None:
        return Fraction(80)
    if found := _THRESHOLD.fullmatch(_bare(given)):
        score, whole = (Fraction((found[at] or "100").replace(",", ".")) for at in (1, 2))
        # A bare 0.8 or 8 could be out of 1, of 10 or of 100.
        is_clear = found[2] or found[3] or score > 10
        if is_clear and 0 < score <= whole:
            return score / whole * 100
    cause = f"`{given.text}` is no Pass Threshold; write a score above 0, such as `80/100`"
    raise InputError(cause, path, given.line)


def _max_iterations(given: Line | None, path: str) -> int:
    if given is None:
        return 3
    if found := re.fullmatch(r"([1-9][0-9]{0,5})\D*", _bare(given)):
        return int(found[1])
    cause = f"`{given.text}` is no Max Iterations; write a whole number from 1"
    raise InputError(cause, path, given.line)


def _spec(given: Line | None, document: Document) -> str | None:
    if given is None or slug(_bare(given)) in ("", "none", "n-a"):
        return None
    links = (link for section in document.walk() for link in section.links)
    targets = [link.target for link in links if link.line == given.line]
    plain = re.match(r"[^(（]*?\.(?:md|markdown|txt|rst|adoc|pdf|html)\b", given.text)
    return [*targets, *code_spans(given.text), plain[0] if plain else given.text][0]


def _criteria(document: Document, path: str) -> tuple[Criterion, ...]:
    sections = document.find("Acceptance Criteria")
    inside = {each.line: each for section in sections for each in section.walk()}
    tables = [table for section in inside.values() for table in section.tables()]
    ours = [table for table in tables if _holds_criteria(table)]
    if not ours:
        line = tables[0].line if tables else sections[0].line if sections else 1
        cause = f"no table `{_HEADER}` under a heading `## Acceptance Criteria`"
        raise InputError(cause, path, line)
    for bullet in (bullet for section in sections for bullet in section.bullets):
        if bullet.checked is not None:
            raise InputError("this box would not be scored; make it a row", path, bullet.line)
    if not (criteria := tuple(_rows(ours))):
        raise InputError(
            "the table has no criteria, so there is nothing to score", path, ours[0].line
        )
    return criteria


def _holds_criteria(table: Table) -> bool:
    """False for another table, such as a legend. One that is nearly ours is an error."""
    criterion, method = table.column(*_CRITERION), table.column(*_METHOD)
    is_numbered = table.column("#", "ID") is not None and table.column("Status") is not None
    if (criterion is None) != (method is None) or (criterion is None and is_numbered):
        if criterion is None and len(table.headers) == 2:
            return False
        missing = (_CRITERION if criterion is None else _METHOD)[0]
        cause = f"the table has no `{missing}` column; its header should be `{_HEADER}`"
        raise InputError(cause, table.name, table.line)
    return criterion is not None


def _rows(tables: Sequence[Table]) -> Iterator[Criterion]:
    seen: Counter[str] = Counter()
    for table in tables:
        names = (("#", "ID", "No", "Number"), _CRITERION, _METHOD, ("Status", "Result"))
        columns = [table.column(*each) for each in names]
        for row in table.rows():
            number, text, method, claim = map(row.cell, columns)
            if not slug(text) and code_spans(method):
                raise InputError("this row needs a `Criterion`", table.name, row.line)
            if slug(text) and row.cells != table.headers:
                name = number.strip("`#. ") if slug(number) else str(seen.total() + 1)
                key = slug(name)
                while seen[slug(name)]:
                    name += f"-{seen[key] + 1}"
                seen[slug(name)] += 1
                yield Criterion(name, text, method, claim, row.line)
