"""What `--write` changes: a task's status word, and the evidence lines that are ours."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from validate_core.api import Field, InputError, Splice, TypedFile, slug
from validate_plugins.claims.board import field_values
from validate_plugins.claims.board.model import BoardTask, TaskCommand
from validate_plugins.claims.board.parser import read_board
from validate_plugins.claims.board.selection import TaskSelection

_SIGNATURE = "(validate board verify)"
_BULLET = re.compile(r"[>\s]*(?:[-*+]|\d+[.)])\s+")
_LABEL = re.compile(r"[^:：]*[:：](?:\*\*|__)?")


def splices_for(selection: TaskSelection, passed: Mapping[str, bool]) -> list[Splice]:
    file, splices = selection.board.file, list[Splice]()
    statuses = {
        name: "done" if has_passed else "repair_needed" for name, has_passed in passed.items()
    }
    for task in selection.tasks:
        if task.id in passed and task.status:
            commands = selection.commands_of(task) if passed[task.id] else ()
            splices += _status(task, statuses[task.id], file)
            splices += _evidence(task, list(dict.fromkeys(map(_evidence_line, commands))), file)
    written = read_board(TypedFile(file.spliced(splices), file.name))
    for task in selection.board.tasks.values():
        after = written.tasks[task.id]
        is_same = [c.text for c in after.commands] == [c.text for c in task.commands]
        if not is_same or after.status != (task.status and statuses.get(task.id, task.status)):
            cause = f"the result of {task.id} can't be put into this layout, so nothing was written"
            raise InputError(cause, file.name, task.line)
    return splices


def _status(task: BoardTask, status: str, file: TypedFile) -> Iterator[Splice]:
    number = task.fields["Status"].entries[0].line
    typed = file.lines[number - 1]
    # A struck-out word is an earlier status.
    shown = re.sub(r"~~.*?~~", lambda struck: " " * len(struck[0]), typed)
    after_label = max(shown.lower().find("status"), 0) if number == task.line_of("Status") else 0
    if task.status != status and (word := field_values.STATUS_WORD.search(shown, after_label)):
        yield Splice(number, number, [typed[: word.start()] + status + typed[word.end() :]])


def _evidence_line(command: TaskCommand) -> str:
    text = " ".join(command.text.split())
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " * (len(ticks) > 1)
    return f"{ticks}{pad}{text}{pad}{ticks} passed {_SIGNATURE}"


def _evidence(task: BoardTask, evidence_lines: Sequence[str], file: TypedFile) -> Iterator[Splice]:
    """What people wrote there stays, but for a placeholder such as "TBD"."""
    field = task.fields.get("Done Evidence")
    if field is None:
        yield from [_new_field(task, evidence_lines, file)] if evidence_lines else ()
        return
    lines, head = file.lines, field.head
    margin = _margin(field, file)
    for item in field.items:
        typed = lines[item.line - 1].rstrip()
        is_alone = slug(_BULLET.sub("", typed, count=1)) == slug(item.text)
        if typed.endswith(_SIGNATURE) or (
            evidence_lines and is_alone and field_values.is_placeholder(item.text)
        ):
            yield Splice(item.line, item.line, [])
    label = _LABEL.match(lines[head.line - 1])
    if evidence_lines and label and head.value and field_values.is_placeholder(head.value):
        yield Splice(head.line, head.line, [label[0]])
    if evidence_lines:
        yield Splice.after(
            field.end_line, [margin + evidence_line for evidence_line in evidence_lines]
        )


def _margin(field: Field, file: TypedFile) -> str:
    """That of its first bullet, else that of a list below its label."""
    for item in field.items:
        if item.opens_item and (bullet := _BULLET.match(file.lines[item.line - 1])):
            return bullet[0]
    outer = _BULLET.match(file.lines[field.head.line - 1])
    return " " * len(outer[0].expandtabs(4) if outer else "") + "- "


def _new_field(task: BoardTask, evidence_lines: Sequence[str], file: TypedFile) -> Splice:
    last = max(task.fields.values(), key=lambda field: field.end_line)
    if bullet := _BULLET.match(file.lines[last.head.line - 1]):
        label, margin = [f"{bullet[0]}**Done Evidence:**"], " " * len(bullet[0].expandtabs(4))
    else:
        label, margin = ["", "**Done Evidence:**"], ""
    return Splice.after(
        last.end_line, [*label, *(f"{margin}- {evidence_line}" for evidence_line in evidence_lines)]
    )
