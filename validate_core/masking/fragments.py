"""Finds secrets, whole or in part, in time that does not depend on how many there are."""

from __future__ import annotations

import bisect
import functools
import itertools
import re
import sys
from collections.abc import Collection, Iterator

from validate_core.masking.secret_values import MIN_SECRET_LENGTH, reads_as_words

ByteSpan = tuple[int, int]

_WORD_BYTES = 4
#: A fragment this long is a secret's, even if it reads as words.
_LONG_FRAGMENT = 20
#: Fewer digits of a secret could be in a hash, a date or a fingerprint by chance.
_MIN_DIGITS = 12
_BLANKS = b" \t\r\n"
_RUN = re.compile(rb"[^ \t\r\n]+")
#: What tools put where they shorten a value. Each starts with a literal, which is quick to find.
_ELLIPSES = [re.compile(cut) for cut in (rb"\.\.\.+", "…".encode(), rb"\[\d+ chars\]")]


class SecretFinder:
    """Finds secrets in bytes. Blanks are ignored, so that wrapping a line hides no secret."""

    def __init__(self, secrets: Collection[bytes]) -> None:
        packed = {secret: secret.translate(None, _BLANKS) for secret in secrets}
        self._windows = {
            each for text in packed.values() for each in _slices(text, MIN_SECRET_LENGTH)
        }
        words = (each for text in packed.values() for each in _slices(text, _WORD_BYTES))
        self._words = {int.from_bytes(word, sys.byteorder) for word in words}
        self._only_whole = [s for s in secrets if packed[s] != s or not _is_distinctive(s)]
        sizes = range(_WORD_BYTES, _LONG_FRAGMENT)
        self._heads = {secret[:size] for secret in secrets for size in sizes}
        self._tails = {secret[-size:] for secret in secrets for size in sizes}
        self._head_ends = {head[-_WORD_BYTES:] for head in self._heads}
        self._tail_starts = {tail[:_WORD_BYTES] for tail in self._tails}
        self.longest = max(map(len, secrets))

    def spans(self, text: bytes) -> list[ByteSpan]:
        """Return the spans to mask: in order, without overlaps, and never inside a character."""
        packed = text.translate(None, _BLANKS)
        # Any fragment holds one of these aligned words, and most input has none.
        words = memoryview(packed)[: len(packed) // _WORD_BYTES * _WORD_BYTES].cast("I")
        found: list[ByteSpan] = []
        if not self._words.isdisjoint(words):
            found += (*self._whole(text), *_original_spans(self._fragments(packed, words), text))
        for pattern in _ELLIPSES:
            for cut in pattern.finditer(text):
                found += self._around_ellipsis(cut.start(), cut.end(), text)
        return (
            _merge_overlaps(sorted(_widen_to_characters(text, span) for span in found))
            if found
            else []
        )

    def _whole(self, text: bytes) -> Iterator[ByteSpan]:
        for secret in self._only_whole:
            start = text.find(secret)
            while start >= 0:
                yield start, start + len(secret)
                start = text.find(secret, start + len(secret))

    def _fragments(self, packed: bytes, words: memoryview) -> list[ByteSpan]:
        windows = []
        is_known = map(self._words.__contains__, words)
        for at in itertools.compress(itertools.count(0, _WORD_BYTES), is_known):
            for start in range(max(at - _WORD_BYTES + 1, 0), at + 1):
                if packed[start : start + MIN_SECRET_LENGTH] in self._windows:
                    windows.append((start, start + MIN_SECRET_LENGTH))
        return [
            span for span in _merge_overlaps(windows) if _is_distinctive(packed[span[0] : span[1]])
        ]

    def _around_ellipsis(self, start: int, end: int, text: bytes) -> Iterator[ByteSpan]:
        """Yield a secret's ends on either side of an ellipsis, even very short ones."""
        if text[max(start - _WORD_BYTES, 0) : start] in self._head_ends:
            for first in range(max(start - _LONG_FRAGMENT, 0), start):
                head = text[first:start]
                if head in self._heads and _is_secret_end(head, text[max(first - 1, 0) : first]):
                    yield first, start
        if text[end : end + _WORD_BYTES] in self._tail_starts:
            for last in range(end, min(end + _LONG_FRAGMENT, len(text)) + 1):
                tail = text[end:last]
                if tail in self._tails and _is_secret_end(tail, text[last : last + 1]):
                    yield end, last


def _slices(text: bytes, size: int) -> Iterator[bytes]:
    return (text[start : start + size] for start in range(len(text) - size + 1))


@functools.lru_cache(maxsize=1024)
def _is_distinctive(fragment: bytes) -> bool:
    """Return False for what ordinary text has too, such as "production" of "production-k3y"."""
    text = fragment.decode("utf-8", "replace")
    if len(set(text)) <= _WORD_BYTES:
        return False
    if re.fullmatch(r"[\da-f_.:/-]+", text):
        return len(re.findall(r"[\da-f]", text)) >= _MIN_DIGITS
    return len(text) >= _LONG_FRAGMENT or not reads_as_words(text)


def _is_secret_end(chunk: bytes, neighbour: bytes) -> bool:
    if neighbour in (b"'", b'"'):
        return True
    return not (neighbour.isalnum() or reads_as_words(chunk.decode("utf-8", "replace")))


def _original_spans(spans: list[ByteSpan], text: bytes) -> Iterator[ByteSpan]:
    """Yield the spans in `text` that match `spans`, whose offsets count no blanks."""
    if not spans:
        return
    runs = [run.span() for run in _RUN.finditer(text)]
    offsets = [0, *itertools.accumulate(end - start for start, end in runs)]
    for start, end in spans:
        first, last = bisect.bisect_right(offsets, start) - 1, bisect.bisect_left(offsets, end) - 1
        for index in range(first, last + 1):
            low, high = max(start, offsets[index]), min(end, offsets[index + 1])
            # A letter of the next word may fit by chance.
            if high - low > 2 or high - low == offsets[index + 1] - offsets[index]:
                shift = runs[index][0] - offsets[index]
                yield low + shift, high + shift


def _widen_to_characters(text: bytes, span: ByteSpan) -> ByteSpan:
    start, end = span
    while start > max(span[0] - 3, 0) and text[start] & 0xC0 == 0x80:
        start -= 1
    while end < min(span[1] + 3, len(text)) and text[end] & 0xC0 == 0x80:
        end += 1
    return start, end


def _merge_overlaps(spans: list[ByteSpan]) -> list[ByteSpan]:
    merged: list[ByteSpan] = []
    for start, end in spans:
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
