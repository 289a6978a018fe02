"""What `--log` changes: the cells that hold results, and new entries in the Failure History."""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from validate_core.api import (
    Document,
    InputError,
    Section,
    Splice,
    Table,
    TypedFile,
    mask,
    parse_markdown,
    plain_text,
    slug,
    write_bytes,
)
from validate_plugins.claims.builder.log_parser import gate_number, step_number
from validate_plugins.claims.builder.outcomes import GateOutcome, ProbeOutcome
from validate_plugins.claims.builder.project import BuilderProject

_TABLES = {
    "Progress": ("Step", "Status"),
    "Gates": ("Gate", "Command", "Exit", "Status", "Tests", "Coverage", "Notes"),
    "Automated Checks": ("Check", "Command", "Result", "Status"),
}
_HISTORY = "Failure History"
#: Our part of a Notes cell.
_OURS = re.compile(r" ?\[validate: (?:\\.|(`+)(?!`).*?(?<!`)\1(?!`)|[^\]\\`])*+\]")
#: The log must stay small enough to be read again.
_MAX_OUTPUT = 200_000
_PIPE = re.compile(r"(?<!\\)\|")


def check_writable(project: BuilderProject) -> None:
    """A log that can't be understood is refused before any gate runs."""
    file = _open(project)
    for title in _TABLES:
        if table := _table(parse_markdown(file.text, file.name), title):
            table.rows()


def write_log(
    project: BuilderProject, gates: Sequence[GateOutcome], probes: Sequence[ProbeOutcome]
) -> str:
    original = file = _open(project)
    steps = [{"Step": f"Gate {g.gate}: {g.name}", "Status": g.status} for g in gates]
    file = _with_rows(file, "Progress", steps, step_number)
    file = _with_rows(file, "Gates", list(map(_gate_row, gates)), gate_number)
    if probes:
        file = _with_rows(file, "Automated Checks", _probe_rows(probes), slug)
    entries = [_gate_entry(gate, project.root) for gate in gates if gate.status == "FAIL"]
    entries += [_probe_entry(probe, project.root) for probe in probes if probe.status == "FAIL"]
    file = _with_history(file, [line for entry in entries for line in entry])
    if _open(project).content != original.content:
        raise InputError("was edited meanwhile, so nothing was written to it", file.name)
    write_bytes((project.root / file.name).resolve(), file.content)
    return file.name


def _open(project: BuilderProject) -> TypedFile:
    name = project.document("verification")
    if (project.root / name).exists():
        return TypedFile.read(project.root / name, name)
    title = Path(name).stem.rpartition("-")[0]
    return TypedFile(f"# Verification Log: {_text(title)}\n".encode(errors="replace"), name)


def _gate_row(gate: GateOutcome) -> dict[str, str]:
    note = _text(gate.reason.replace("`", ""))
    if gate.status == "FAIL":
        note = f"{gate.classification} failure, see {_HISTORY}"
    elif gate.status == "BLOCKED":
        intended, effective = _code(gate.intended_command), _code(gate.effective_command)
        note = f"Intended command: {intended}. Effective command: {effective}. Reason: {note}"
    counted = gate.tests_total is not None and gate.tests_passed is not None
    return {
        "Gate": str(gate.gate),
        "Command": _code(gate.intended_command),
        "Exit": "—" if gate.exit is None else str(gate.exit),
        "Status": gate.status,
        "Tests": f"{gate.tests_passed}/{gate.tests_total}" if counted else "—",
        "Coverage": "—" if gate.coverage_pct is None else f"{round(gate.coverage_pct, 2):g}%",
        "Notes": note,
    }


def _probe_rows(probes: Sequence[ProbeOutcome]) -> list[dict[str, str]]:
    """One for each name, which has the worst status of its commands."""
    order, rows = ("FAIL", "Blocked", "Provisional", "Verified"), []
    for name in dict.fromkeys(probe.name for probe in probes):
        own = [probe for probe in probes if probe.name == name]
        rows.append(
            {
                "Check": _text(name),
                "Command": ", ".join(_code(probe.command) for probe in own),
                "Result": "; ".join(_text(probe.result) for probe in own),
                "Status": min((probe.status for probe in own), key=order.index),
            }
        )
    return rows


def _text(text: str) -> str:
    return re.sub(r"[\\`*_<\[\]~&]", r"\\\g<0>", " ".join(mask(plain_text(text)).split()))


def _code(command: str | None) -> str:
    text = " ".join(mask(plain_text(command or "")).split())
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " * (len(ticks) > 1)
    return f"{ticks}{pad}{text}{pad}{ticks}" if text else "none"


def _section(document: Document, title: str) -> Section | None:
    return next(iter(document.find(title)), None)


def _table(document: Document, title: str) -> Table | None:
    tables = (table for section in document.find(title) for table in section.tables())
    key = _TABLES[title][0]
    return next((t for t in tables if None not in (t.column(key), t.column("Status"))), None)


def _with_lines(file: TypedFile, after: int, lines: Sequence[str]) -> TypedFile:
    """As a block of their own, below the last line up to `after` that isn't blank."""
    while after and not file.lines[after - 1].strip():
        after -= 1
    is_crowded = bool("".join(file.lines[after : after + 1]).strip())
    splice = Splice.after(after, [*[""] * bool(after), *lines, *[""] * is_crowded])
    return TypedFile(file.spliced([splice]), file.name)


def _with_table(file: TypedFile, title: str) -> tuple[TypedFile, Table]:
    document = parse_markdown(file.text, file.name)
    if table := _table(document, title):
        return file, table
    header = ["| " + " | ".join(_TABLES[title]) + " |", "|" + "---|" * len(_TABLES[title])]
    if section := _section(document, title):
        end = section.subsections[0].line - 1 if section.subsections else section.end_line
        file = _with_lines(file, end, header)
    else:
        history = _section(document, _HISTORY)
        end = history.line - 1 if history else len(file.lines)
        file = _with_lines(file, end, [f"## {title}", "", *header])
    if table := _table(parse_markdown(file.text, file.name), title):
        return file, table
    raise InputError("has a code block or comment that is never closed", file.name, end)


def _with_rows(
    file: TypedFile, title: str, rows: Sequence[Mapping[str, str]], key: Callable[[str], object]
) -> TypedFile:
    file, table = _with_table(file, title)
    first = _TABLES[title][0]
    lines = {key(row.cell(table.column(first))): row.line for row in table.rows()}
    splices, added = [], []
    for row in rows:
        line = lines.pop(key(row[first].replace("\\", "")), None)
        blank = "|" + " |" * len(table.headers)
        values = {name: text for name, text in row.items() if not (line and name == first)}
        typed = _with_cells(file.lines[line - 1] if line else blank, table, values)
        if line:
            splices.append(Splice(line, line, [typed]))
        else:
            added.append(typed)
    return TypedFile(file.spliced([*splices, Splice.after(table.end_line, added)]), file.name)


def _with_cells(typed: str, table: Table, values: Mapping[str, str]) -> str:
    cells = _PIPE.split(typed)
    start = int(not cells[0].strip("> \t"))
    cells += [" "] * (start + len(table.headers) - len(cells))
    for name, value in values.items():
        column = table.column(name, f"{name} code")
        if column is None:
            continue
        old, text = cells[start + column], value.replace("|", r"\|")
        if name == "Notes":
            theirs = _OURS.sub("", old).strip()
            ours = f"[validate: {text}]" if text else ""
            text = f"{theirs} {ours}".strip() if theirs.strip("-–—") else ours or theirs or "—"
        elif name == "Status" and (remark := re.search(r"\s+(\(|[-–—] ).*\S", old.strip())):
            text += remark[0]
        if old.strip() != text:
            cells[start + column] = f" {text} "
    return "|".join(cells)


def _gate_entry(gate: GateOutcome, root: Path) -> list[str]:
    fields = {
        "Intended command": _code(gate.intended_command),
        "Effective command": _code(gate.effective_command),
        "Exit code": "none" if gate.exit is None else str(gate.exit),
        "Classification": f"{gate.classification} Failure",
        "Error": _text(gate.reason),
    }
    return _entry(f"Gate {gate.gate}", fields, root / (gate.raw_log_path or ""))


def _probe_entry(probe: ProbeOutcome, root: Path) -> list[str]:
    fields = {"Command": _code(probe.command), "Error": _text(probe.result)}
    return _entry(f"Check “{_text(probe.name)}”", fields, root / (probe.raw_log_path or ""))


def _entry(subject: str, fields: Mapping[str, str], log: Path) -> list[str]:
    with log.open("rb") as raw:
        is_cut = raw.seek(max(log.stat().st_size - _MAX_OUTPUT, 0)) > 0
        output = plain_text(raw.read().decode("utf-8", "replace")).rstrip()
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", output)), default=0))
    return [
        *("", f"### {datetime.date.today()} {subject} FAILED", ""),
        *(f"- **{label}:** {value}" for label, value in fields.items()),
        *[f"- **Output:** its last {_MAX_OUTPUT:,} bytes"] * is_cut,
        *("", f"{fence}text", output, fence),
    ]


def _with_history(file: TypedFile, lines: Sequence[str]) -> TypedFile:
    history = _section(parse_markdown(file.text, file.name), _HISTORY)
    if history is None:
        return _with_lines(file, len(file.lines), [f"## {_HISTORY}", *lines])
    end = history.end_line
    while re.fullmatch(r"\s*(-{3,})?\s*", file.lines[end - 1]) and end > history.line + 1:
        end -= 1
    return _with_lines(file, end, lines[1:]) if lines else file
