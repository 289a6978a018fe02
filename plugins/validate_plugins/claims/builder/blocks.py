"""Gates, pitfalls and shards: each begins at a heading or a bold line, and has labelled values."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from validate_core.api import Field, Section, slug

_NOTHING = ("", "none", "n-a", "na", "not-applicable", "not-needed", "not-required")


class LabelledBlock(NamedTuple):
    head: re.Match[str]
    line: int
    #: As `read_fields` takes them.
    sections: Sequence[Section]


def blocks_in(top: Section, head: re.Pattern[str]) -> Iterator[LabelledBlock]:
    for section in top.walk():
        if found := head.match(section.title):
            yield LabelledBlock(found, section.line, list(section.walk()))
            continue
        heads = [(found, each.line) for each in section.lines if (found := head.match(each.text))]
        ends = [*(line for _, line in heads[1:]), section.end_line + 1]
        for (found, start), end in zip(heads, ends, strict=False):
            part = Section(section.level, found[0], start, end - 1)
            part.lines = [each for each in section.lines if start < each.line < end]
            part.fences = [each for each in section.fences if start < each.line < end]
            yield LabelledBlock(found, start, [part])


def text_of(field: Field | None) -> str:
    """Its value, with a line for each item. A paragraph further down is no part of it."""
    text, last = "", field.head.line if field else 0
    for entry in field.entries if field else ():
        if text and not entry.opens_item and entry.line > last + 1:
            break
        text, last = text + ("\n" if entry.opens_item else " ") + entry.text, entry.line
    return text.strip()


def is_nothing(text: str) -> bool:
    bare = re.sub(r"\(.*|\s[-–—]\s.*", "", text)
    return slug(bare) in _NOTHING and bare.strip("` ") != ":"


def is_placeholder(text: str) -> bool:
    """What a template has in place of a value. `[ -f x ]` is a command."""
    bare = text.strip("` ")
    return bool(re.fullmatch(r"\[[^\s\[].*\]|<[^<>]*>|tbd|todo|\.\.\.|…", bare, re.I | re.S))
