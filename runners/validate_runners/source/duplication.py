"""Lines that repeat other lines, token for token."""

from __future__ import annotations

import bisect
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from validate_core.api import Location, Sample
from validate_runners.source import tokens
from validate_runners.source.code_file import CodeFile
from validate_runners.source.product import Product

_MEASURE = "duplicated_lines_pct"
#: The smallest clone, as for jscpd.
_MIN_TOKENS, _MIN_LINES = 50, 5


class _Stream:
    """A file's tokens as numbers, without its imports."""

    def __init__(self, file: CodeFile, numbers: dict[str, int]) -> None:
        kept = [token for token in file.tokens() if not token.is_listed]
        self.path = file.path
        self.codes = array("I", (numbers.setdefault(t.text, len(numbers)) for t in kept))
        self.starts = array("I", (token.line for token in kept))
        self.ends = array("I", (token.last_line for token in kept))
        self.lines = tokens.lines_of(kept)
        self.new_lines = frozenset(file.new_lines).intersection(self.lines)


class _Span(NamedTuple):
    stream: _Stream
    #: The lines that it covers whole.
    lines: Sequence[int]

    def __str__(self) -> str:
        return f"{self.stream.path}:{self.lines[0]}-{self.lines[-1]}"

    @property
    def new_lines(self) -> Sequence[int]:
        return [line for line in self.lines if line in self.stream.new_lines]


#: A copy, and what it repeats.
_Clone = tuple[_Span, _Span]


def samples(product: Product) -> Iterator[Sample]:
    numbers: dict[str, int] = {}
    streams = [_Stream(file, numbers) for file in product.each_file()]
    clones = list(_clones(streams))
    for stream in streams:
        place = Location(stream.path, 1)
        yield Sample(_MEASURE, 0, place, stream.path, whole=len(stream.lines))
        if stream.new_lines:
            yield Sample(f"new_{_MEASURE}", 0, place, stream.path, whole=len(stream.new_lines))
    # Whichever comes first in the tree, the copy is the one that the change wrote.
    clones = [(a, b) if len(a.new_lines) >= len(b.new_lines) else (b, a) for a, b in clones]
    yield from _counted(_MEASURE, clones, lambda span: span.lines)
    yield from _counted(f"new_{_MEASURE}", clones, lambda span: span.new_lines)


def _counted(
    measure: str, clones: Iterable[_Clone], lines_of: Callable[[_Span], Sequence[int]]
) -> Iterator[Sample]:
    counted: dict[_Stream, set[int]] = defaultdict(set)
    for copy, original in clones:
        # A new copy of two old ones is in two pairs, and each pair has one repetition.
        for span, other in ((copy, original), (original, copy)):
            if lines := set(lines_of(span)) - counted[span.stream]:
                counted[span.stream] |= lines
                place = Location(span.stream.path, min(lines))
                yield Sample(measure, len(lines), place, f"the same as {other}")
                break


def _clones(streams: Sequence[_Stream]) -> Iterator[_Clone]:
    """Match each run of tokens with its first occurrence, and go on after the match."""
    first: dict[int, tuple[_Stream, int]] = {}
    for stream in streams:
        at, packed, width = 0, stream.codes.tobytes(), stream.codes.itemsize
        while at + _MIN_TOKENS <= len(stream.codes):
            key = hash(packed[at * width : (at + _MIN_TOKENS) * width])
            other, start = first.setdefault(key, (stream, at))
            length = _common_length(stream, at, other, start)
            if length < _MIN_TOKENS:
                at += 1
                continue
            copy, original = _span(stream, at, length), _span(other, start, length)
            if len(copy.lines) >= _MIN_LINES and original.lines:
                yield copy, original
            at += length


def _common_length(stream: _Stream, at: int, other: _Stream, start: int) -> int:
    # A run is no copy of one that it overlaps.
    room = at - start if other is stream else len(other.codes) - start
    most, length = min(room, len(stream.codes) - at), 0
    while length < most and stream.codes[at + length] == other.codes[start + length]:
        length += 1
    return length


def _span(stream: _Stream, at: int, length: int) -> _Span:
    end = at + length
    first = max(stream.starts[at], stream.ends[at - 1] + 1 if at else 0)
    last = stream.ends[end - 1]
    if end < len(stream.starts):
        last = min(last, stream.starts[end] - 1)
    lines = stream.lines
    return _Span(stream, lines[bisect.bisect_left(lines, first) : bisect.bisect_right(lines, last)])
