"""The Automated Checks and the pitfalls of one profile file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from validate_core.api import (
    Document,
    Field,
    InputError,
    Location,
    Section,
    Table,
    read_fields,
    split_code_spans,
)
from validate_plugins.claims.builder.blocks import blocks_in, is_nothing, is_placeholder, text_of
from validate_plugins.claims.builder.model import LocatedText, Pitfall, Probe
from validate_plugins.claims.builder.searches import is_search, restore_alternation
from validate_plugins.claims.command_spans import LISTED

_HEAD = re.compile(r"[^\w`]*pitfall[\s#-]*[a-z]{0,3}-?\d+[a-z]?\s*(?:[^\w\s,'’].*|$)", re.I)
_LABELS = {
    "Severity": (),
    "Occurrence count": ("Occurrences",),
    "Confidence": (),
    "Source": (),
    "Detection": ("Detection command",),
    "What goes wrong": (),
    "Correct approach": (),
    # Known, so that it isn't taken for a misspelt Detection.
    "Description": (),
}
_PROGRAM = re.compile(r"(?:! )?(?:\./\S+|(?:\[\[?|[a-z][\w./+-]*) +[^\s=({].*)", re.DOTALL)
_TOLD_TO_RUN = re.compile(r"(?:^|[.,;:] )\s*(?:then )?(?:run|execute):?\s*$", re.IGNORECASE)
_THEN_ITS_RESULT = re.compile(r"\s*(?:$|[-–—→:(,.;=]|(?:should|must|exits|returns|passes)\b)", re.I)
_JOINS = re.compile(r" *(?:[,&+]+ *(?:and)?|and) *", re.IGNORECASE)
_EXPECTED = ("Expected Result", "Expected", "Expected output", "Expectation")


def read_checks(document: Document, path: str) -> Iterator[Probe]:
    sections_found = [each for home in document.find("Automated Checks") for each in home.walk()]
    for section in document.walk():
        if any(section is home for home in sections_found):
            if not section.tables():
                _refuse_loose_commands(section, path)
            tables = section.tables()
        else:
            # Under a heading in other words, the columns say what it is.
            tables = tuple(filter(_has_all_columns, section.rendered_tables))
        for table in tables:
            yield from _checks(table, path)


def _has_all_columns(table: Table) -> bool:
    return None not in (table.column("Check"), table.column("Command"), table.column(*_EXPECTED))


def _refuse_loose_commands(section: Section, path: str) -> None:
    listed = (line.line for line in section.lines if line.opens_item and "`" in line.text)
    for line in (*listed, *(fence.line for fence in section.fences)):
        cause = "write Automated Checks as a table of `| Check | Command | Expected Result |`"
        raise InputError(cause, path, line)


def _checks(table: Table, path: str) -> Iterator[Probe]:
    column = table.column("Command", "Commands")
    if column is None:
        raise InputError("this table of checks has no `Command` column", path, table.line)
    for row in table.rows():
        cell, expected = row.cell(column), row.cell(table.column(*_EXPECTED))
        name = row.cell(table.column("Check", "Name")) or cell
        if is_placeholder(cell) and is_placeholder(name):
            continue
        if is_placeholder(cell):
            raise InputError(f"{cell} is a placeholder, not a command", path, row.line)
        parts = split_code_spans(cell)
        commands = [
            code
            for number, (prose, code) in enumerate(zip(parts[::2], parts[1::2], strict=False))
            if LISTED.fullmatch(prose) or _TOLD_TO_RUN.search(prose) or is_search(code)
            if not (number and re.fullmatch(r"[^\s/]+", code))
        ]
        if not parts[1:] and _PROGRAM.fullmatch(cell):
            commands = [cell]
        commands = [each for each in commands if not re.match(r"manual\b|n/a$", each, re.I)]
        for command in commands or [""]:
            meant = restore_alternation(command.removeprefix("$ "), from_table=True)
            yield Probe(name, meant, expected, Location(path, row.line))


def read_pitfalls(document: Document, path: str) -> list[Pitfall]:
    found = {b.line: (b.head[0], b.sections) for b in blocks_in(document, _HEAD)}
    for home in document.find("Common Pitfalls", "Local Pitfalls", "Pitfalls"):
        for section in home.subsections or [home]:
            is_taken = any(section.line <= line <= section.end_line for line in found)
            labels = (line.label.lower() for line in section.lines)
            if not is_taken and not {"detection", "severity"}.isdisjoint(labels):
                found[section.line] = section.title, list(section.walk())
    return [
        _pitfall(name.strip(" :："), Location(path, line), sections)
        for line, (name, sections) in sorted(found.items())
        if not name.lower().endswith("[name]")
    ]


def _pitfall(name: str, place: Location, sections: Sequence[Section]) -> Pitfall:
    fields = read_fields(sections, _LABELS, place.path)
    typed = {
        label: LocatedText(text_of(field), Location(place.path, field.head.line))
        for label, field in fields.items()
    }
    probes = [
        Probe(name, restore_alternation(command), prose, typed["Detection"].place, True)
        for command, prose in _detections(fields.get("Detection"))
    ]
    return Pitfall(name, place, typed, tuple(probes))


def _detections(field: Field | None) -> Iterator[tuple[str, str]]:
    """Each command, with the prose that is about it."""
    text = text_of(field)
    inline = [] if is_nothing(text) or is_placeholder(text) else list(_in_prose(text))
    yield from inline
    for fence in field.fences if field and not inline else ():
        script = re.sub(r"(?m)^\$ ", "", fence.content).strip()
        if script and (fence.language in ("sh", "bash", "shell", "console") or is_search(script)):
            prose = " ".join(entry.text for entry in field.entries) if field else ""
            lines = script.split("\n")
            yield from (
                (each, prose) for each in (lines if all(map(is_search, lines)) else [script])
            )


def _in_prose(text: str) -> Iterator[tuple[str, str]]:
    parts = split_code_spans(text)
    starts = [at for at in range(1, len(parts), 2) if _is_command(parts, at)]

    def prose(start: int, end: int) -> str:
        return "".join(f"`{parts[at]}`" if at % 2 else parts[at] for at in range(start, end))

    before, after = [prose(0, starts[0])] if starts else [], []
    for at, end in zip(starts, [*starts[1:], len(parts)], strict=False):
        text = prose(at + 1, end)
        # A last sentence that ends in a colon brings in the next command.
        opening = re.search(r"[^.;\n]*: *$", text) if end < len(parts) else None
        after.append(text[: opening.start()] if opening else text)
        before.append(opening[0] if opening else "")
    for number, at in enumerate(starts):
        shared = next((text for text in after[number:] if not _JOINS.fullmatch(text)), "")
        yield parts[at], shared if shared.strip(" .;\n") else before[number]


def _is_command(parts: Sequence[str], at: int) -> bool:
    """Prose also quotes the code to look for, such as `rm -rf $DIR`, which must never be run."""
    before, code, after = parts[at - 1 : at + 2]
    if is_search(code):
        return True
    if not _PROGRAM.fullmatch(code):
        return False
    opens = (at == 1 and not before.strip()) or before.endswith("\n")
    return bool(_TOLD_TO_RUN.search(before) or (opens and _THEN_ITS_RESULT.match(after)))
