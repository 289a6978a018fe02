"""Whether the last verdict still stands."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator, Sequence
from pathlib import Path

from validate_core.lazy import lazy_imports
from validate_core.outputs import last_run
from validate_core.records.bar import Bar
from validate_core.records.finding import Verdict
from validate_core.records.run import Request
from validate_core.session import Session, open_session

with lazy_imports():
    from validate_core.reads import verdict_inputs


class Status:
    """What can be known of a repository without running a check. Each part costs only if asked."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.repository = session.repository

    @property
    def tree(self) -> str:
        """The digest of the files as they are now."""
        return self._session.snapshot.digest

    @functools.cached_property
    def last(self) -> Verdict | None:
        """The last verdict given in this work tree."""
        return last_run.load_verdict(self.repository)

    @property
    def last_at(self) -> float | None:
        """The time of the last verdict, in seconds since the epoch."""
        return last_run.saved_at(self.repository) if self.last else None

    @property
    def stale(self) -> bool:
        return self.last is not None and (self.last.tree != self.tree or bool(self.drift))

    @functools.cached_property
    def drift(self) -> str | None:
        """The name of an input of the last verdict, outside the tree, that has since changed."""
        try:
            return self._first_change(self._verdict_inputs) if self._verdict_inputs else None
        except ValueError:
            return "the record of what the checks read"

    def _first_change(self, inputs: verdict_inputs.VerdictInputs) -> str | None:
        return inputs.first_change(self._session.snapshot)

    @property
    def chosen_base(self) -> str | None:
        """The base that the last run was given, if a plain run would have had another."""
        try:
            return self._verdict_inputs.chosen_base if self._verdict_inputs else None
        except ValueError:
            # Safe: the verdict is then stale.
            return None

    @functools.cached_property
    def _verdict_inputs(self) -> verdict_inputs.VerdictInputs | None:
        return (
            verdict_inputs.VerdictInputs.load(self.repository, self.last.tree)
            if self.last
            else None
        )

    @property
    def validated(self) -> bool:
        return self.last is not None and self.last.verdict == "validated" and not self.stale

    @property
    def plain(self) -> bool:
        """True if no option of the last run chose its base, checks or bars, or waived a finding."""
        run = last_run.load(self.repository)
        return run is not None and run.plain

    @property
    def bars(self) -> Sequence[Bar]:
        return self._session.workspace.bars(self._session.config, self._session.snapshot.tree)

    def is_ours(self, path: Path) -> bool:
        """Return whether validate keeps its state or its results at this absolute path."""
        repository = self.repository
        states = (repository.state_dir, repository.common_dir / "validate")
        if any(map(path.is_relative_to, states)):
            return True
        owns, name = self._session.own_files.owns, repository.display(path)
        return bool(owns(name) or owns(f"{name}/"))


class ShellStatus(Status):
    """As a person asks. An agent's hook never gets the variables of the shell, so it lacks them."""

    def _first_change(self, inputs: verdict_inputs.VerdictInputs) -> str | None:
        return super()._first_change(inputs) or inputs.missing_variable()


@contextlib.contextmanager
def standing(folder: Path) -> Iterator[Status]:
    """Yield the status of the repository that holds `folder`."""
    with open_session(Request(folder, no_stamp=True)) as session:
        yield Status(session)
