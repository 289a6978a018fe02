"""Where each file of a round goes in `<stm.base-path>/<issue>/`."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from validate_core.api import Repository


@dataclass(frozen=True)
class IssueFolder:
    """A round's `label` is its number; if that number has a record already, "1-2", "1-3"…"""

    repository: Repository
    number: int
    path: Path

    def show(self, path: Path) -> str:
        return self.repository.display(path)

    @property
    def context(self) -> Path:
        return self.path / "context"

    @property
    def spine_before(self) -> Path:
        return self.context / "spine-before.yaml"

    @property
    def status(self) -> Path:
        return self.path / "validate/status"

    def record(self, label: str) -> Path:
        return self.status / f"verdict-round-{label}.json"

    def progress(self, label: str) -> Path:
        return self.status / f"round-{label}-progress.json"

    def round_report(self, label: str) -> Path:
        return self.path / f"validate/rounds/{label}/report.yaml"

    @property
    def report(self) -> Path:
        return self.path / "validate/report.yaml"

    @property
    def escalation(self) -> Path:
        return self.path / "validate/escalation.md"

    @property
    def stop_condition(self) -> Path:
        return self.path / "status/stop-condition-validate.yaml"

    def evidence(self, name: str) -> Path:
        return self.path / f"evidence/validate/{name}.md"
