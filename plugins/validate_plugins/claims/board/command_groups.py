"""Commands that stand under labels of their own, such as "Lint", below Validation Commands."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from validate_core.api import Field, InputError, Line, Section
from validate_plugins.claims.command_spans import (
    REMARK_LABEL,
    is_labelled_check,
    names_check,
    opens_with_command,
)

_PLAIN_LABEL = re.compile(r"([^`:：]{1,60})[:：]\s*")
_ONLY_A_COMMAND = re.compile(r"`(?:\./[^`]+|[a-z][\w+-]* [^`]+)`")
_SHELLS = ("", "sh", "bash", "shell", "zsh", "console")


def with_groups(
    listed: Field, fields: Mapping[str, Field], sections: Sequence[Section], path: str
) -> Field:
    """An unknown label ends a field, and the commands below it would silently never run."""
    later = (field.head.line for field in fields.values() if field.head.line > listed.end_line)
    end = min(later, default=max(section.end_line for section in sections) + 1)
    whole = Field(listed.head, listed.end_line, [*listed.items], [*listed.fences])
    for group in _groups(sections, range(listed.end_line + 1, end)):
        label = group.head.label
        commands = [
            e for e in group.entries if opens_with_command(e.text) or is_labelled_check(e.text)
        ]
        scripts = [fence for fence in group.fences if fence.language in _SHELLS]
        if REMARK_LABEL.search(label) or not (commands or scripts):
            continue
        if names_check(label) or not (whole.entries or whole.fences):
            whole.items += commands
            whole.fences += scripts
            whole.end_line = group.end_line
        elif any(fence.language for fence in scripts) or any(
            _ONLY_A_COMMAND.fullmatch(entry.text) for entry in commands
        ):
            cause = (
                f"the command under `{label}` would not run; make it a bullet of "
                "`Validation Commands`, or move it above that label"
            )
            raise InputError(cause, path, group.head.line)
    return whole


def _groups(sections: Sequence[Section], span: range) -> list[Field]:
    groups: list[Field] = []
    for line in (line for line in _lines(sections) if line.line in span):
        is_nested = groups and line.opens_item and line.depth > groups[-1].head.depth
        if line.label and not is_nested:
            groups.append(Field(line, line.line))
        elif groups:
            groups[-1].items.append(line)
            groups[-1].end_line = line.line
    for fence in (fence for section in sections for fence in section.fences if fence.line in span):
        for group in [group for group in groups if group.head.line < fence.line][-1:]:
            group.fences.append(fence)
            group.end_line = max(group.end_line, fence.end_line)
    return groups


def _lines(sections: Sequence[Section]) -> Iterator[Line]:
    for section in sections:
        yield Line(section.title, section.line, 0, False, section.title)
        for line in section.lines:
            if not line.label and (plain := _PLAIN_LABEL.match(line.text)):
                line = line._replace(label=plain[1], value=line.text[plain.end() :])
            # With no blank line above it, markdown takes a label for more of the last item.
            yield line._replace(depth=0) if line.label and not line.opens_item else line
