"""Adds an item to a JSON document and keeps the rest of it byte for byte."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any

_SEPARATORS = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


def append_to_list(text: str, keys: Sequence[str], item: Any) -> str:
    """Return `text`, a valid JSON object, with `item` appended to the list at `keys`.

    The list and the objects around it are created if they are absent.
    """
    start = text.index("{")
    for depth, key in enumerate(keys):
        values = _value_positions(text, start)
        if key not in values:
            missing: Any = [item]
            for inner in reversed(keys[depth + 1 :]):
                missing = {inner: missing}
            return _insert_last(text, start, depth, f"{json.dumps(key)}: ", missing)
        start = values[key]
    return _insert_last(text, start, len(keys), "", item)


def _value_positions(text: str, start: int) -> dict[str, int]:
    """Return the position of each value, by key, of the object that begins at `start`."""
    starts, position = {}, _skip_separators(text, start + 1)
    while text[position] != "}":
        key, position = _decode(text, position)
        starts[key] = _skip_separators(text, position)
        position = _skip_separators(text, _decode(text, starts[key])[1])
    return starts


def _skip_separators(text: str, position: int) -> int:
    gap = _SEPARATORS.match(text, position)
    return gap.end() if gap else position


def _insert_last(text: str, start: int, depth: int, label: str, value: Any) -> str:
    """Return `text` with a new last entry in the object or list that begins at `start`."""
    indented = re.search(r"\n([ \t]+)\S", text)
    indent = indented[1] if indented else "  "
    line_end = "\r\n" if "\r\n" in text else "\n"
    close = _decode(text, start)[1] - 1
    end = len(text[:close].rstrip())
    entry = f"\n{label}{json.dumps(value, indent=indent)}"
    entry = entry.replace("\n", line_end + indent * (depth + 1))
    comma = "" if end == start + 1 else ","
    closing = "" if "\n" in text[end:close] else line_end + indent * depth
    return text[:end] + comma + entry + closing + text[end:]
