"""The base class of suppressions and exclusions."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass

from validate_core.api import Diagnostic, Location
from validate_plugins.guard.known_tools import COVERAGE


@dataclass(frozen=True, eq=False)
class Silencer(ABC):
    """A new suppression or exclusion, which may hide a finding or an uncovered line."""

    place: Location
    #: How it is written, for a citation.
    written: str
    #: The names of the tools that obey it, or COVERAGE, or EVERY_SCANNER.
    obeyed_by: tuple[str, ...]
    #: What an acceptance is given for.
    content: object

    @property
    def is_for_coverage(self) -> bool:
        return self.obeyed_by == COVERAGE

    @abstractmethod
    def relevance(self, found: Diagnostic) -> int:
        """Return how well it explains that `found` was hidden, or 0 if it doesn't."""
