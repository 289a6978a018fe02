"""Keeps a standard stream that is closed, full or unread from changing the exit code."""

from __future__ import annotations

import errno
import io
import os
import sys
from typing import Any, TextIO


class _ForgivingStream(io.FileIO):
    """A stream that drops all writes after its first failure."""

    def write(self, content: Any, /) -> int:
        try:
            return super().write(content)
        except OSError as error:
            _redirect_to_null(self.fileno())
            # A reader may leave early. A record that was lost to a full disk must be reported.
            if self.fileno() == 1 and error.errno not in (errno.EPIPE, errno.EIO):
                raise OSError(error.errno, error.strerror, "standard output") from None
            # Safe: the exit code and the files carry the verdict.
            return len(content)


def harden() -> None:
    if sys.stdin is None:
        _redirect_to_null(0)
        sys.stdin = io.StringIO()
    sys.stdout, sys.stderr = _hardened(sys.stdout, 1), _hardened(sys.stderr, 2)


def _hardened(stream: TextIO | None, number: int) -> TextIO:
    if stream is None:
        # The next file that we open would take its number.
        _redirect_to_null(number)
    buffer = io.BufferedWriter(_ForgivingStream(number, "w", closefd=False))
    encoding = stream.encoding if stream else "utf-8"
    return io.TextIOWrapper(buffer, encoding, "backslashreplace", line_buffering=True)


def _redirect_to_null(number: int) -> None:
    null = os.open(os.devnull, os.O_RDWR)
    if null != number:
        os.dup2(null, number)
        os.close(null)
