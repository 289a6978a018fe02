"""Reads a section that is a form: `**Label:** value`, with lists and code below the labels."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from validate_core.errors import InputError
from validate_core.inputs.markdown_model import Fence, Line, Section, bare_name
from validate_core.lazy import lazy_imports

with lazy_imports():
    import difflib

# Markdown leaves the stars of `**Label:**value` as they are.
_PLAIN_LABEL = re.compile(r"[^\w`]{0,6}([^:：`]{1,60})[:：](?:\*\*|__)?\s*")
#: Plus its level, a heading's depth is negative, so that all other lines nest under it.
_HEADING_DEPTH = -7


@dataclass
class Field:
    """A label, and everything up to the next label."""

    #: The line of its label, with the `value` that follows there.
    head: Line
    end_line: int
    #: The list items and paragraph lines below it. A wrapped item is one.
    items: list[Line] = field(default_factory=list)
    fences: list[Fence] = field(default_factory=list)

    @property
    def entries(self) -> list[Line]:
        """Its value, if there is one, and its items."""
        own = [self.head._replace(text=self.head.value)] if self.head.value else []
        return own + self.items


def read_fields(
    sections: Sequence[Section], labels: Mapping[str, Sequence[str]], name: str
) -> dict[str, Field]:
    """Return the fields in `sections`, by label. `labels` maps each label to its other spellings.

    A label may be a paragraph's line, a bullet or a later section's heading. One that is repeated
    or misspelt is an InputError, which calls the file `name`.
    """
    known = {_key(each): label for label, others in labels.items() for each in (label, *others)}
    fields: dict[str, Field] = {}
    unknown: list[Line] = []
    current: Field | None = None
    for part in _in_order(sections):
        if isinstance(part, Fence):
            if current:
                current.fences.append(part)
                current.end_line = part.end_line
            continue
        line = _with_label(part)
        label = known.get(_key(line.label))
        is_nested = current is not None and _is_nested(part, current)
        if label and not (is_nested and (label in fields or not part.label)):
            if label in fields:
                cause = f"`{label}` is given twice, also on line {fields[label].head.line}"
                raise InputError(cause, name, line.line)
            current = fields[label] = Field(line, line.line)
        elif not is_nested and (part.label or (line.label and part.opens_item)):
            unknown.append(line)
            current = None
        elif current:
            _add(current, part)
    _refuse_misspelt(unknown, {key: n for key, n in known.items() if n not in fields}, name)
    return fields


def _key(label: str) -> str:
    return bare_name(label).replace("-", "")


def _in_order(sections: Sequence[Section]) -> Iterator[Line | Fence]:
    for section in sections:
        if section is not sections[0]:
            label, _, value = section.title.replace("：", ":").partition(":")
            depth = _HEADING_DEPTH + section.level
            yield Line(section.title, section.line, depth, False, label, value.strip())
        parts: list[Line | Fence] = [*section.lines, *section.fences]
        yield from sorted(parts, key=lambda part: part.line)


def _with_label(line: Line) -> Line:
    if not line.opens_item and line.depth > 0 and line.label:
        # With no blank line above it, markdown takes it for more of the last list item.
        return line._replace(depth=0)
    if line.label:
        return line
    if plain := _PLAIN_LABEL.match(line.text):
        return line._replace(label=plain[1], value=line.text[plain.end() :])
    return line if line.depth else line._replace(label=line.text, value="")


def _is_nested(line: Line, current: Field) -> bool:
    head = current.head
    if line.depth > 0 and not line.opens_item:
        return not (line.label or _PLAIN_LABEL.match(line.text))
    return line.depth > head.depth and (line.opens_item or not line.label or line.depth < 0)


def _add(current: Field, line: Line) -> None:
    is_wrapped = line.depth > 0 and not line.opens_item
    if is_wrapped and current.items:
        last = current.items[-1]
        current.items[-1] = last._replace(text=f"{last.text} {line.text}")
    elif line.depth >= 0 and line.text:
        current.items.append(line)
    current.end_line = line.line


def _refuse_misspelt(unknown: Sequence[Line], absent: Mapping[str, str], name: str) -> None:
    for line in unknown:
        for near in difflib.get_close_matches(_key(line.label), absent, n=1, cutoff=0.82):
            cause = f"unknown label `{line.label}`; did you mean `{absent[near]}`?"
            raise InputError(cause, name, line.line)
