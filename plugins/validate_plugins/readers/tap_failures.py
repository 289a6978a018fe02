"""Reads why and where a test failed from the YAML block or the comments after its TAP line.

Producers write YAML that no parser accepts, so it is read line by line.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import Location, TestCase
from validate_plugins.readers import traces
from validate_plugins.readers.values import local_path

_KEY = re.compile(r"(\w+):(?: +(.*))?")
_BLOCK_MARK = re.compile(r"[|>][\d+-]*")
_MESSAGE_KEYS = ("message", "error", "operator", "expected", "wanted", "actual", "found", "got")
_PLACES = [
    re.compile(pattern)
    for pattern in (
        r"(?:^|[\s('])((?:file://)?[^\s()':]+\.\w+):(\d{1,9})\b",
        # Perl and bats.
        r"\b(?:at|file) (\S+\.\w+),? line (\d{1,9})\b",
        r"\bfile(?:Name)?: '?([^\s']+)'?\n(?:.*\n)?line(?:Number)?: (\d{1,9})\b",
    )
]
_MAX_MESSAGE_LINES = 12


def failed(case: TestCase, said: Sequence[str]) -> TestCase:
    """Return `case` as failed, for the reason in the lines that follow it."""
    values = _values(said)
    comments = [line[1:].strip() for line in said if re.match(r"#(?! Subtest\b)", line)]
    stated = [
        values[key] if key in ("message", "error") else f"{key}: {values[key]}"
        for key in _MESSAGE_KEYS
        if values.get(key)
    ]
    lines = "\n".join(stated or comments).strip().split("\n")[:_MAX_MESSAGE_LINES]
    texts = [*(values.get(key, "") for key in ("stack", "at", "location")), "\n".join(comments)]
    return replace(
        case,
        outcome="failed",
        message="\n".join(lines) or "failed with no message",
        detail=traces.detail("\n".join(said)),
        frames=tuple(dict.fromkeys(place for text in texts for place in _places(text))),
    )


def _values(said: Sequence[str]) -> dict[str, str]:
    """Return the text under each outermost key."""
    values: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in said:
        if key := _KEY.fullmatch(line):
            value = key[2] or ""
            lines = values[key[1]] = [] if _BLOCK_MARK.fullmatch(value) else [value.strip("'\"")]
        elif not line.startswith("#"):
            lines.append(line.strip())
    return {key: "\n".join(filter(None, each)) for key, each in values.items()}


def _places(text: str) -> Iterator[Location]:
    for pattern in _PLACES:
        for path, line in pattern.findall(text):
            yield Location(local_path(path), int(line))
