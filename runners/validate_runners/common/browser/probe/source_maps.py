"""From a position in a served script to the line that its author wrote."""

from __future__ import annotations

import base64
import json
import string
from collections.abc import Iterator

_INLINE = "sourceMappingURL=data:application/json;"
_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"


def original_line(script: str, line: int, column: int) -> tuple[int, str]:
    """Return the line's number and text, by the map that a development server appends."""
    try:
        encoded = ""
        if _INLINE in script:
            encoded = script.rpartition(_INLINE)[2].partition("base64,")[2]
        source_map = json.loads(base64.b64decode(encoded.partition("\n")[0]))
        [source] = source_map["sourcesContent"]
        original = _mapped_line(source_map["mappings"], line, column)
        return original, source.split("\n")[original - 1]
    except (ValueError, LookupError, TypeError, AttributeError):
        # Safe: the error stands, and is cited by its line as served.
        return line, "".join(script.split("\n")[line - 1 : line])


def _mapped_line(mappings: str, line: int, column: int) -> int:
    original = 1
    reached: list[int] = []
    for number, segments in enumerate(mappings.split(";")[:line], 1):
        at = 1
        for segment in filter(None, segments.split(",")):
            step, *origin = _decode_vlq(segment)
            at += step
            if len(origin) > 1:
                original += origin[1]
            if number == line and origin and (at <= column or not reached):
                reached.append(original)
    return reached[-1]


def _decode_vlq(segment: str) -> Iterator[int]:
    """Decode base64 VLQ: five bits a digit, lowest first. Bit six continues; bit one is a sign."""
    value = shift = 0
    for digit in map(_DIGITS.index, segment):
        value |= (digit & 31) << shift
        shift += 5
        if not digit & 32:
            yield -(value >> 1) if value & 1 else value >> 1
            value = shift = 0
