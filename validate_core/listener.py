"""How a run tells its caller about its progress."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from validate_core.records.check import Check
    from validate_core.records.result import Result


class Listener:
    """Ignores every event. The last three are called from the checks' threads."""

    def waiting(self) -> None:
        """Called when another run holds the work tree's lock."""

    def running(self, checks: Sequence[Check]) -> contextlib.AbstractContextManager[None]:
        """Return a context that lasts while `checks` run."""
        return contextlib.nullcontext()

    def started(self, check: Check) -> None:
        """Called when a check starts."""

    def working(self, check: Check, step: str) -> None:
        """Called when a check begins a slow step, such as installing its tool."""

    def finished(self, result: Result) -> None:
        """Called when a check has ended, or was found in the cache."""
