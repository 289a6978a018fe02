"""What may hide a finding or an uncovered line, and the files where that is as it should be."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass

from validate_core.api import Change, Diagnostic, Location
from validate_plugins.guard.suppressions.markers import COVERAGE

_NOT_WRITTEN_HERE = re.compile(
    r"(^|/)(node_modules|_?vendor(ed)?|third[_-]?party|_*generated_*|gen|dist|build|target|obj"
    r"|\.venv|venv|\.next)/"
    r"|^coverage/|migrations/.*\.(py|cs)$|_pb2(_grpc)?\.pyi?$|[._](generated|gen|g|min|designer|pb)\.\w+$",
    re.IGNORECASE,
)
_SAYS_GENERATED = re.compile(rb"@generated|auto-?generated|generated (by|from)|do not edit", re.I)


@dataclass(frozen=True, eq=False)
class Suspect(ABC):
    place: Location
    #: How it is written, for a citation.
    written: str
    #: A pattern for the tools that obey it, or COVERAGE.
    tools: str
    #: What an acceptance is given for.
    content: object

    @property
    def is_for_coverage(self) -> bool:
        return self.tools == COVERAGE

    @abstractmethod
    def fit(self, found: Diagnostic) -> int:
        """How well it explains that `found` was hidden; 0 if it doesn't."""


def is_generated(path: str, change: Change) -> bool:
    """Generated, vendored or built. A file of the base can't be made so by a move or a header."""
    old = change.old_path(path) or ""
    tree, path = (change.base_tree, old) if old in change.base_tree else (change.tree, path)
    return is_built(path) or bool(_SAYS_GENERATED.search(tree.read_bytes(path)[:600]))


def is_built(path: str) -> bool:
    return bool(_NOT_WRITTEN_HERE.search(path))
