"""The result record: one check's evidence, with the status that the host gave it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from validate_core.errors import Cause
from validate_core.records.check import CheckClass
from validate_core.records.evidence import Diagnostic, Fault, FileCoverage, Sample, TestCase, Value

CheckStatus = Literal["pass", "fail", "error"]


@dataclass(frozen=True)
class Result:
    """`results/<check_id>.json`. Its paths are from the repository root."""

    check_id: str
    tool: str
    command: str
    #: None when no process ran to its end.
    exit: int | None
    status: CheckStatus
    summary: str
    #: Each count of diagnostics also stands as `new_<name>`, for those that the change brought.
    measures: Mapping[str, Value] = field(default_factory=dict)
    raw_log_path: str = ""
    cached: bool = False
    surface_check: str | None = None
    check_class: CheckClass = field(default="gate", metadata={"key": "class"})
    #: Seconds from the start of the run, and its own length.
    started_s: float = 0
    duration_s: float = 0
    #: A shell command, from the repository root.
    reproduce: str | None = None
    #: Who can fix an `error`.
    cause: Cause = "code"
    #: The checks in its `needs` whose failure kept it from running.
    blocked_by: tuple[str, ...] = ()
    tests: tuple[TestCase, ...] | None = None
    diagnostics: tuple[Diagnostic, ...] | None = None
    coverage: tuple[FileCoverage, ...] | None = None
    faults: tuple[Fault, ...] = ()
    errors: tuple[Fault, ...] = ()
    notes: tuple[Fault, ...] = ()
    #: Files kept for the report, such as screenshots, from the output folder.
    attachments: tuple[str, ...] = ()
    #: That of its check.
    former_id: str | None = None
    samples: tuple[Sample, ...] | None = None
    #: Its check is advisory: whatever its status, only a bar can block for it.
    advisory: bool = False

    @property
    def blocks(self) -> bool:
        """Whether it has failed, and that decides the verdict."""
        return self.status == "fail" and not self.advisory


@dataclass(frozen=True)
class Counts:
    """How many checks ended with each status."""

    total: int = 0
    passed: int = 0
    failed: int = 0
    errored: int = 0

    @classmethod
    def of(cls, results: Sequence[Result]) -> Counts:
        statuses: list[str] = [result.status for result in results]
        return cls(len(statuses), *map(statuses.count, ("pass", "fail", "error")))
