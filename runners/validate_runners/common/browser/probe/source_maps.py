"""From a position in a served script to the line that its author wrote."""

from __future__ import annotations

import base64
import json
import string
from collections.abc import Iterator

_INLINE = "sourceMappingURL=data:application/json;"
_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"


def original_line(script: str, line: int, column: int) -> tuple[int, str]:
    """The line's number and text. Development servers append a map to each file they compile."""
    try:
        encoded = script.rpartition(_INLINE)[2].partition("base64,")[2] if _INLINE in script else ""
        source_map = json.loads(base64.b64decode(encoded.partition("\n")[0]))
        [source] = source_map["sourcesContent"]
        written = _mapped_line(source_map["mappings"], line, column)
        return written, source.split("\n")[written - 1]
    except (ValueError, LookupError, TypeError, AttributeError):
        # Safe: the error stands, and is cited by its line as served.
        return line, "".join(script.split("\n")[line - 1 : line])


def _mapped_line(mappings: str, line: int, column: int) -> int:
    written = 1
    reached: list[int] = []
    for number, segments in enumerate(mappings.split(";")[:line], 1):
        at = 1
        for segment in filter(None, segments.split(",")):
            step, *origin = _numbers(segment)
            at, written = at + step, written + sum(origin[1:2])
            if number == line and origin and (at <= column or not reached):
                reached.append(written)
    return reached[-1]


def _numbers(segment: str) -> Iterator[int]:
    """Base64 VLQ: five bits a digit, lowest first; the sixth continues, the very first signs."""
    value = shift = 0
    for digit in map(_DIGITS.index, segment):
        value, shift = value | (digit & 31) << shift, shift + 5
        if not digit & 32:
            yield -(value >> 1) if value & 1 else value >> 1
            value = shift = 0
