"""`round-<n>-progress.json`: what a round has finished, so that a killed run can go on."""

from __future__ import annotations

import datetime
import hashlib
import re
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from validate_core.api import InputError, read_record, write_json
from validate_plugins.garura.issue_folder import IssueFolder
from validate_plugins.garura.rounds import read_state
from validate_plugins.garura.spine import Epic
from validate_plugins.garura.spine_edit import version_of

STEPS = (
    *("eligibility", "round", "scope", "plan", "grounding", "checkpoint"),
    *("run", "stamp", "report", "self-check", "close"),
)
_NAME = re.compile(r"round-([0-9]+(?:-[0-9]+)?)-progress\.json")


@dataclass(frozen=True)
class CheckpointDecision:
    """What became of the checkpoint."""

    outcome: Literal["approved", "skipped", "declined", "unanswered"]
    reason: str
    #: A digest of the plan that it is for.
    plan: str


@dataclass(frozen=True)
class PendingStamp:
    """Written before the spine is, so that a later run can tell whether the stamp got there."""

    verdict: Literal["validated", "fix_required"]
    version: int
    #: The SHA-256 of the stamped spine, and of the `results/summary.json` behind the verdict.
    spine: str
    summary: str


@dataclass(frozen=True)
class Progress:
    run_id: str
    epic_ref: str
    round: int
    started_at: str
    session_id: str | None = None
    #: Each finished step, with what came of it.
    steps: Mapping[str, str] = field(default_factory=dict)
    checkpoint: CheckpointDecision | None = None
    intent: PendingStamp | None = None
    #: The git object of each file that differed from the base; empty for a deleted one.
    files: Mapping[str, str] = field(default_factory=dict)
    #: The name of its evidence file.
    evidence: str | None = None
    #: Its report is on the issue, so a resumed run need not post it.
    is_posted: bool = False


class Journal:
    """One round's progress, and the file that it is kept in."""

    def __init__(self, folder: IssueFolder, label: str, progress: Progress) -> None:
        self.folder = folder
        self.label = label
        self.progress = progress

    @classmethod
    def read(cls, folder: IssueFolder, label: str) -> Journal | None:
        """None if there is no such file, or it is one of the framework's own scripts."""
        path = folder.progress(label)
        if not (path.exists() and "epic_ref" in read_state(folder, path)):
            return None
        progress = read_record(path, Progress)
        # Both become parts of file names.
        if not re.fullmatch("[0-9a-f-]+", progress.run_id + (progress.evidence or "")):
            raise InputError("its `run_id` or `evidence` was edited", folder.show(path))
        return cls(folder, label, progress)

    @classmethod
    def begin(cls, folder: IssueFolder, label: str, epic: Epic, number: int) -> Journal:
        """Of a run that stopped before its stamp, all that rests on the files is done again."""
        earlier = cls.read(folder, label)
        if earlier and earlier.progress.epic_ref == epic.ref and not earlier.has("stamp"):
            return cls(folder, label, replace(earlier.progress, steps={}, intent=None))
        return cls(folder, label, Progress(str(uuid.uuid4()), epic.ref, number, now()))

    @classmethod
    def interrupted(cls, folder: IssueFolder, epic: Epic) -> Journal | None:
        """The round that stamped `epic`, and was not closed."""
        for journal in cls.of_epic(folder, epic):
            if not journal.has("close") and journal._has_stamped(epic):
                return journal
        return None

    @classmethod
    def of_epic(cls, folder: IssueFolder, epic: Epic) -> list[Journal]:
        names = (_NAME.fullmatch(path.name) for path in sorted(folder.status.glob("round-*")))
        journals = filter(None, (cls.read(folder, name[1]) for name in names if name))
        return [journal for journal in journals if journal.progress.epic_ref == epic.ref]

    @property
    def saved_run(self) -> Path:
        """The judged run. It is kept in the git folder, where no commit can bring a forged one."""
        return self.folder.repository.state_dir / f"rounds/{self.progress.run_id}.json"

    def has(self, step: str) -> bool:
        return step in self.progress.steps

    def finish(self, steps: Mapping[str, str], **changes: Any) -> None:
        self.progress = replace(self.progress, steps={**self.progress.steps, **steps}, **changes)
        write_json(self.folder.progress(self.label), self.progress)

    def _has_stamped(self, epic: Epic) -> bool:
        intent = self.progress.intent
        if intent is None or self.has("stamp"):
            return intent is not None
        # After a rejection the implement step may have set the status back already.
        has_status = intent.verdict in (epic.status, "fix_required")
        return has_status and version_of(epic.node) == intent.version


def now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")


def sha256_hex(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
