"""The Verification Commands of one profile file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from validate_core.api import (
    Document,
    Field,
    InputError,
    Line,
    Location,
    Section,
    did_you_mean,
    read_fields,
    slug,
)
from validate_plugins.claims.builder.blocks import (
    LabelledBlock,
    blocks_in,
    is_nothing,
    is_placeholder,
    text_of,
)
from validate_plugins.claims.builder.model import GATE_NAMES, GateType, ProfileGate
from validate_plugins.claims.command_spans import is_labelled_check, listed_commands

_HEAD = re.compile(
    r"[^\w`]*(?:\d+\.\s*)?gate[\s#-]*(\d{1,6})"
    r"(?=\s*(?:$|[^\w\s,'’]|[^\x00-\x7f])|(?: \w+){1,2}:?$)",
    re.IGNORECASE,
)
_LABELS = {
    "Type": ("Gate type",),
    "Command": ("Commands",),
    "Clean command": ("Clean commands",),
    "Coverage command": (),
    "Expected output": ("Expected", "Expected result"),
}
_TYPES: dict[str, GateType] = {
    "automated": "automated",
    "automatic": "automated",
    "manual": "manual",
    "requires-proprietary-tooling": "requires-proprietary-tooling",
}
_FOR_WINDOWS = re.compile(r"[^:：`]*command\s*[(（]\s*(powershell|pwsh|windows|cmd)", re.I)
_WINDOWS = "For Windows"
_LABELLED_CODE = re.compile(r"(\w+(?: \w+)?)[:：] *`")
_BY_HAND = re.compile(r"\W*manual\s*[:：]", re.IGNORECASE)


def read_gates(
    document: Document, path: str, source: Sequence[str]
) -> dict[int, ProfileGate | None]:
    """By number. None is a gate that the file says it does without."""
    sections_found = document.find("Verification Commands")
    gates: dict[int, ProfileGate | None] = {}
    lines: dict[int, int] = {}
    for block in blocks_in(document, _HEAD):
        number, is_home = (
            int(block.head[1]),
            any(_holds(home, block.line) for home in sections_found),
        )
        if not (is_home or any(map(_names_command, _lines(block.sections)))):
            continue
        if number >= len(GATE_NAMES):
            raise InputError(f"there is no gate {number}: they are 0 to 4", path, block.line)
        if number in lines:
            cause = f"gate {number} is given twice, also on line {lines[number]}"
            raise InputError(cause, path, block.line)
        lines[number], gates[number] = block.line, _gate(block, path, source)
    for home in sections_found:
        first = min((line for line in lines.values() if _holds(home, line)), default=None)
        for line in _stray_commands(home, first):
            cause = "this belongs to no gate; put it below a line such as `**GATE 3 (Tests):**`"
            raise InputError(cause, path, line)
    return gates


def _holds(section: Section, line: int) -> bool:
    return section.line <= line <= section.end_line


def _lines(sections: Sequence[Section]) -> Iterator[Line]:
    return (line for section in sections for line in section.lines)


def _names_command(line: Line) -> bool:
    return bool(re.match(r"\W*(clean )?command\b[^:：`]{0,20}[:：]", line.text, re.IGNORECASE))


def _stray_commands(home: Section, first_gate: int | None) -> Iterator[int]:
    sections = list(home.walk())
    for line in _lines(sections):
        if _names_command(line) and (first_gate is None or line.line < first_gate):
            yield line.line
    for section in sections:
        yield from (table.line for table in section.tables() if table.column("Command") is not None)
        yield from (fence.line for fence in section.fences if first_gate is None)


def _gate(block: LabelledBlock, path: str, source: Sequence[str]) -> ProfileGate | None:
    sections = [replace(each, lines=list(map(_for_posix, each.lines))) for each in block.sections]
    fields = read_fields(sections, _LABELS, path)
    for line in _lines(sections):
        if other := _unread_command(line, fields):
            cause = f"`{other}` would never run; a gate has a `Command`, and a `Coverage command`"
            raise InputError(cause, path, line.line)
    number, kind = int(block.head[1]), _type(fields.get("Type"), path)
    given = [fields[label] for label in ("Clean command", "Command") if label in fields]
    gate = ProfileGate(number, kind, "", Location(path, block.line))
    gate = replace(gate, expected=text_of(fields.get("Expected output")))
    prose = "; ".join(filter(None, map(text_of, given)))
    if kind == "manual" or _BY_HAND.match(prose):
        steps = prose or "; ".join(line.text for line in _lines(sections) if line.opens_item)
        return replace(gate, type="manual", command=" ".join(steps.replace("`", "").split()))
    commands = [each for field in given for each in _commands(field, path, source)]
    if not commands and kind == "automated":
        remark = re.split("[:：]", block.head.string)[-1].strip()
        if (prose or remark) and is_nothing(prose or remark):
            return None
        label = "Clean command (POSIX)" if number == 4 else "Command"
        raise InputError(f"gate {number} is automated, and has no `{label}`", path, block.line)
    coverage = fields.get("Coverage command")
    measuring = _joined(_commands(coverage, path, source)) if coverage else ""
    return replace(gate, command=_joined(commands), coverage_command=measuring)


def _unread_command(line: Line, fields: Mapping[str, Field]) -> str | None:
    """The label of a command that no field holds."""
    found = _LABELLED_CODE.match(line.text)
    if (
        not found
        or line.label == _WINDOWS
        or any(f.head.line == line.line for f in fields.values())
    ):
        return None
    is_item = any(item.line == line.line for field in fields.values() for item in field.items)
    is_command = found[1].lower().endswith(" command") or (
        is_labelled_check(line.text) and not is_item
    )
    return found[1] if is_command else None


def _for_posix(line: Line) -> Line:
    return line._replace(label=_WINDOWS) if _FOR_WINDOWS.match(line.text) else line


def _type(field: Field | None, path: str) -> GateType:
    if field is None:
        return "automated"
    text = text_of(field)
    named = re.split(r"[(（,;]|\s[-–—]\s", text)[0]
    if slug(named) not in _TYPES or is_placeholder(text):
        cause = f"`{text.strip('`')}` is no type of gate; {did_you_mean(named, {*_TYPES.values()})}"
        raise InputError(cause, path, field.head.line)
    return _TYPES[slug(named)]


def _commands(field: Field, path: str, source: Sequence[str]) -> list[str]:
    commands: list[str] = []
    for entry in field.entries:
        is_own = entry.line == field.head.line
        if is_nothing(entry.text) or not (is_own or entry.opens_item or entry.text[0] == "`"):
            continue
        if "`" in entry.text:
            commands += listed_commands(entry.text)
        elif not field.fences:
            # Outside a code span, markdown would take `*` and `_` for emphasis.
            before = r"[^:：]*[:：](?:\*\*|__)?" if is_own else r"\s*\S+\s"
            commands.append(re.sub(before, "", source[entry.line - 1], count=1).strip())
    if not commands:
        scripts = (re.sub(r"(?m)^\$ ", "", fence.content).strip() for fence in field.fences)
        commands += filter(None, scripts)
    for command in filter(is_placeholder, commands):
        raise InputError(f"`{command}` is a placeholder, not a command", path, field.head.line)
    return commands


def _joined(commands: Sequence[str]) -> str:
    is_plain = not any(re.search(r"[;#\n]|\|\|", command) for command in commands)
    if is_plain or len(commands) == 1:
        return " && ".join(commands)
    return " && ".join(f"{{ {command}\n}}" for command in commands)
