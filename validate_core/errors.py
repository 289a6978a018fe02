"""The ways that a run, or one check, ends without an answer."""

from __future__ import annotations

from typing import Literal

Cause = Literal["code", "environment", "service"]


class InputError(Exception):
    """Bad usage, or a file that can't be read. Exit 2."""

    def __init__(self, cause: str, path: str | None = None, line: int | None = None) -> None:
        place = f"{path}:{line}" if path and line else path
        super().__init__(f"{place}: {cause}" if place else cause)
        self.cause = cause
        self.path = path
        self.line = line


class Halt(Exception):
    """The run must stop without a verdict, for each of `reasons`. Exit 3."""

    def __init__(self, *reasons: str, escalate: bool = False) -> None:
        super().__init__("; ".join(reasons))
        self.reasons = reasons
        self.escalate = escalate


class CheckError(Exception):
    """A check can't give a trustworthy answer; its record gets the status `error`.

    `cause` says who can fix it. Use "service" only for an outside service that is down.
    """

    def __init__(self, message: str, *, cause: Cause = "environment") -> None:
        super().__init__(message)
        self.cause = cause
