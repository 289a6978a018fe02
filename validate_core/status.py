"""Whether the last verdict still stands."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from validate_core import artifacts
from validate_core.records.finding import Verdict
from validate_core.records.run import Request
from validate_core.session import open_session


@dataclass(frozen=True)
class Standing:
    #: The digest of the files as they are now.
    tree: str
    #: The last verdict given in this work tree.
    last: Verdict | None

    @property
    def stale(self) -> bool:
        return self.last is not None and self.last.tree != self.tree

    @property
    def validated(self) -> bool:
        return self.last is not None and self.last.verdict == "validated" and not self.stale


def standing(folder: Path) -> Standing:
    """What `validate status` knows about the repository that holds `folder`."""
    with open_session(Request(folder)) as session:
        return Standing(session.snapshot.digest, artifacts.last_verdict(session.repository))
