"""A run as a whole: what was asked for, and what each stage made of it."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from validate_core.records.bar import Binding, Gate
from validate_core.records.check import Check
from validate_core.records.finding import Finding, Verdict
from validate_core.records.result import Result


@dataclass(frozen=True)
class Request:
    """The options of `validate run`."""

    folder: Path
    base: str | None = None
    #: The commit that the work began at. On the default branch the change starts there.
    since: str | None = None
    epic: str | None = None
    no_epic: bool = False
    manifest: Path | None = None
    only: tuple[str, ...] = ()
    max_parallel: int | None = None
    everything: bool = False
    fail_fast: bool = False
    no_cache: bool = False
    #: (I, N), with I from 1.
    shard: tuple[int, int] | None = None
    durations: Path | None = None
    accept: tuple[str, ...] = ()
    no_stamp: bool = False
    yes: bool = False
    post: bool | None = None
    session_id: str | None = None
    commit_evidence: bool = False
    out: Path | None = None
    #: Standard output is kept for one JSON record.
    as_json: bool = False
    no_install: bool = False

    @property
    def is_plain(self) -> bool:
        """No option chose the base, the checks or the bars, or waived a finding."""
        return not (self.base or self.manifest or self.accept or self.epic or self.no_epic)

    @property
    def may_stamp(self) -> bool:
        """Whether this run may stamp an epic and spend a round."""
        return not (self.no_stamp or self.only or self.fail_fast or self.shard)


@dataclass(frozen=True)
class Scope:
    """`scope.json`."""

    source: str
    files: tuple[str, ...]
    #: The merge base, and the name that it was found by.
    base: str | None = None
    base_ref: str | None = None
    epic_id: str | None = None
    round: int | None = None
    #: Changed files that no one claimed. They are checked all the same.
    unclaimed: tuple[str, ...] = ()


@dataclass(frozen=True)
class LeftOut:
    """A check that the change can't affect."""

    check_id: str
    reason: str


@dataclass(frozen=True)
class NotRun:
    """A check of the project's own that no planned check stands for."""

    command: str
    #: Where the project has written it down, as `path:line`.
    location: str
    reason: str
    #: It would run but for a program that this machine lacks, so the verdict mentions it too.
    lacks_program: bool = False


@dataclass(frozen=True)
class Plan:
    """`plan/checks.yaml`."""

    checks: tuple[Check, ...]
    bars: tuple[Binding, ...] = ()
    notes: tuple[str, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    #: What is already known to be wrong, or worth telling, before anything runs.
    findings: tuple[Finding, ...] = ()
    #: The registered measures that some bar asks for.
    wanted: frozenset[str] = frozenset()
    #: The folders of the repository's projects, but for the root.
    projects: tuple[str, ...] = ()
    not_run: tuple[NotRun, ...] = ()


@dataclass(frozen=True)
class Run:
    """A finished run, as reporters see it."""

    scope: Scope
    plan: Plan
    results: tuple[Result, ...]
    gates: tuple[Gate, ...]
    verdict: Verdict
    #: The findings of the run or round before this one; None if there was none.
    previous: tuple[Finding, ...] | None = None
    duration_s: float = 0
