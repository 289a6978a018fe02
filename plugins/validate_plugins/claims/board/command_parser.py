"""Bullets of code spans and fenced blocks, as commands that can each run alone."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from validate_core.api import Fence, Line, shell
from validate_plugins.claims.board.field_values import is_nothing, is_placeholder
from validate_plugins.claims.board.model import TaskCommand
from validate_plugins.claims.command_spans import is_labelled_check, listed_commands

_COMPOUND = re.compile(r"^\s*(?:if|for|while|until|case|function|trap)\s|<<|[({]\s*$", re.MULTILINE)
_SETS_UP = re.compile(
    r"""(?:(?:cd|pushd|export|unset|source|\.|set)\s[^;&|]*|popd|\w+=(?:"[^"]*"|'[^']*'|\S*))"""
)
_REMARK = re.compile(r"\(?(?:expect(?:s|ed)?|should|note)\b|(?:output|result):", re.IGNORECASE)
_CONTINUATIONS = ("\\", "&&", "||", "|")


def commands_in(
    entries: Sequence[Line], fences: Sequence[Fence]
) -> tuple[tuple[TaskCommand, ...], tuple[Line, ...]]:
    """The commands in their order, and the entries that should hold one but don't."""
    entries = list(_without_remarks(entries))
    commands = _with_setup([each for entry in entries for each in _of_entry(entry)])
    for fence in fences:
        commands += _with_setup(list(_of_fence(fence)))
    prose = (
        entry
        for entry in entries
        if "`" not in entry.text
        and (entry.opens_item or entry.label)
        and not (is_nothing(entry.text) or is_placeholder(entry.text))
    )
    return tuple(sorted(commands, key=lambda command: command.line)), tuple(prose)


def _without_remarks(entries: Sequence[Line]) -> Iterator[Line]:
    """Without the lines that lead to a list, or say what a command should print."""
    command: Line | None = None
    for entry in entries:
        is_below = command is not None and entry.depth > command.depth > 0
        leads_on = entry.text.endswith((":", "：")) and not re.search(r"(?i)\brun `", entry.text)
        is_remark = is_below or leads_on or _REMARK.match(entry.text)
        if entry.text[:1] == "`" or is_labelled_check(entry.text) or not is_remark:
            command = entry if "`" in entry.text else None
            yield entry


def _of_entry(entry: Line) -> Iterator[TaskCommand]:
    for code in listed_commands(entry.text):
        if not (is_placeholder(code) and code[:1] not in ":.") and not code.startswith("#"):
            yield TaskCommand(code, entry.line)


def _of_fence(fence: Fence) -> Iterator[TaskCommand]:
    if _COMPOUND.search(fence.content):
        yield TaskCommand(f"set -e\n{fence.content.strip()}", fence.line + 1)
        return
    lines = fence.content.split("\n")
    has_prompts = any(line.lstrip().startswith("$ ") for line in lines)
    text, start = "", 0
    for number, line in enumerate(lines, fence.line + 1):
        typed = line.strip()
        if text:
            text += f"\n{line}"
        elif typed and not typed.startswith("#") and (typed.startswith("$ ") or not has_prompts):
            text, start = typed.removeprefix("$ "), number
        if text and _is_complete(text):
            yield TaskCommand(text, start)
            text = ""
    if text := text.strip():
        # Safe: what could not be split runs as one script, which stops at its first failure.
        yield TaskCommand(f"set -e\n{text}" if "\n" in text else text, start)


def _is_complete(text: str) -> bool:
    return not text.rstrip().endswith(_CONTINUATIONS) and shell.parse(text).is_valid


def _with_setup(commands: Sequence[TaskCommand]) -> list[TaskCommand]:
    """A line such as `cd web` or `export A=1` checks nothing, and holds for those after it."""
    setup, alone = "", []
    for text, line in commands:
        bare = re.sub(r"\s+#[^\"']*$", "", text)
        if _SETS_UP.fullmatch(bare):
            setup += f"{bare} && "
        else:
            is_list = setup and re.search(r"[;\n]|\|\|", text)
            alone.append(TaskCommand(f"{setup}{{ {text}\n}}" if is_list else setup + text, line))
    return alone
