"""`report.yaml`: the report for a program, such as the agent that will fix the findings."""

from __future__ import annotations

from pathlib import Path

from validate_core.api import Run, write_yaml

_KEYS = ("epic_id", "round", "verdict", "checks", "findings", "notes", "errors", "escalate")


def write(run: Run, root: Path, path: Path) -> None:
    write_yaml(path, {key: getattr(run.verdict, key) for key in _KEYS})
