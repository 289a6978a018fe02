"""What a verification log says of its gates."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from validate_core.api import Document, InputError, Location, Table, read_fields, slug
from validate_plugins.claims.builder.blocks import blocks_in, is_placeholder, text_of

_GATE = re.compile(r"\W*(?:gate|g)?[\s#-]*(\d)(?!\d|\.\d)", re.IGNORECASE)
_NAMED_GATE = re.compile(r"\W*gate[\s#-]*(\d)\b", re.IGNORECASE)
_STATUSES = {
    "PASS": r"pass(ed|es|ing)?|done|ok|completed?|green|verified|success",
    "FAIL": r"fail(ed|s|ing|ure)?|rejected",
    "BLOCKED": r"blocked",
    "": r"|not-\w+|pending|in-progress|skip(ped)?|n-a|todo|tbd|provisional",
}
_MARKS = {"PASS": "✅✓✔☑", "FAIL": "❌✗✘", "BLOCKED": "⛔🚫"}
_LABELS = {"Status": (), "Tests passed": ("Tests",), "Coverage": ()}


class LogEntry(NamedTuple):
    """One mention of a gate's result."""

    gate: int
    #: PASS, FAIL or BLOCKED; empty if it was not run.
    status: str
    place: Location
    tests: str = ""
    coverage: str = ""


def gate_number(cell: str) -> int | None:
    """Of "3", "3 (Tests)" or "Gate 3: Tests"."""
    found = _GATE.match(cell) or _NAMED_GATE.search(cell)
    return int(found[1]) if found else None


def step_number(cell: str) -> int | None:
    """Of a step that is a gate. "3. Design" is none."""
    found = _NAMED_GATE.match(re.sub(r"^\d+\. ", "", cell))
    return int(found[1]) if found else None


def entries_in(log: Document, path: str) -> list[LogEntry]:
    """From the least to the most telling: Progress, then a gate's own section, then Gates."""
    tables = [table for section in log.walk() for table in section.tables()]
    return [
        *_last(entry for table in tables for entry in _rows(table, "Step")),
        *_last(_sections(log, path)),
        *_last(entry for table in tables for entry in _rows(table, "Gate")),
    ]


def is_of_gates(table: Table) -> bool:
    return table.column("Step", "Gate") == 0 or None not in map(table.column, ("Gate", "Exit"))


def _last(entries: Iterator[LogEntry]) -> list[LogEntry]:
    """A gate that was run again has the result of its last run."""
    return list({entry.gate: entry for entry in entries}.values())


def _rows(table: Table, key: str) -> Iterator[LogEntry]:
    column, status = table.column(key), table.column("Status", "Result")
    if column is None or table.column("Behavior", "Behaviour") is not None:
        return
    if status is None and table.column("Command") is not None and key == "Gate":
        raise InputError("this table of gates has no `Status` column", table.name, table.line)
    for row in table.rows() if status is not None else ():
        number = (gate_number if key == "Gate" else step_number)(row.cell(column))
        place = Location(table.name, row.line)
        if number is not None:
            counts = (row.cell(table.column(*names)) for names in (("Tests",), ("Coverage",)))
            yield LogEntry(number, _status(row.cell(status), place), place, *counts)
        elif key == "Gate" and _status(row.cell(status), place):
            cause = f"`{row.cell(column)}` is no gate; give its number, 0 to 4"
            raise InputError(cause, table.name, row.line)


def _sections(log: Document, path: str) -> Iterator[LogEntry]:
    past = [range(each.line, each.end_line + 1) for each in log.find("Failure History")]
    titles = {section.line for section in log.walk()}
    for block in blocks_in(log, _NAMED_GATE):
        if block.line in titles and not any(block.line in lines for lines in past):
            fields = read_fields(block.sections[:1], _LABELS, path)
            if "Status" in fields:
                place = Location(path, fields["Status"].head.line)
                status, *counts = (text_of(fields.get(label)) for label in _LABELS)
                yield LogEntry(int(block.head[1]), _status(status, place), place, *counts)


def _status(text: str, place: Location) -> str:
    if is_placeholder(text):
        return ""
    last = slug(re.split(r"→|->", re.sub(r"\(.*", "", text))[-1])
    for status, marks in _MARKS.items():
        if not last and not set(marks).isdisjoint(text):
            return status
    for status, words in _STATUSES.items():
        if re.match(rf"(?:{words})(?:-|$)", last):
            return status
    raise InputError(f"`{text}` is no status; write PASS, FAIL or BLOCKED", place.path, place.line)
