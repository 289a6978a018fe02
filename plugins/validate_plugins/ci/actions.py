"""Reporters for GitHub Actions: annotations and the step summary."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from validate_core.api import Finding, Outline, Reporter, Repository, Request, Run, lazy_imports

with lazy_imports():
    from validate_plugins.reporters import markdown

# GitHub drops whatever is over these, and says nothing.
_MAX_ANNOTATIONS = 10
_SUMMARY_LIMIT = 1024 * 1024


class Annotations(Reporter):
    name = "annotations"

    def publish(self, run: Run, request: Request, repository: Repository) -> None:
        if not os.environ.get("GITHUB_ACTIONS"):
            return
        notes = [note for note in run.verdict.notes if note.kind != "old-finding"]
        for level, findings in (("error", run.verdict.findings), ("warning", notes)):
            for line in _commands(level, findings, repository):
                # The runner reads commands from both streams.
                print(line, file=sys.stderr if request.as_json else sys.__stdout__, flush=True)


class StepSummary(Reporter):
    name = "step summary"

    def publish(self, run: Run, request: Request, repository: Repository) -> None:
        if name := os.environ.get("GITHUB_STEP_SUMMARY"):
            with Path(name).open("ab") as summary:
                bytes_left = _SUMMARY_LIMIT - summary.tell() - 1
                if bytes_left > 0:
                    summary.write(b"\n" + markdown.render(run, bytes_left).encode())


def _commands(level: str, findings: Sequence[Finding], repository: Repository) -> Iterator[str]:
    """Yield a workflow command for each finding that fits, and one that counts the rest."""
    fits = len(findings) <= _MAX_ANNOTATIONS
    shown = findings if fits else findings[: _MAX_ANNOTATIONS - 1]
    for finding in shown:
        location = Outline.place(finding)
        is_log = location.path == finding.raw_log_path
        properties = {}
        if not is_log and os.path.isfile(repository.root / location.path):
            properties["file"] = location.path
            if location.line:
                properties["line"] = str(location.line)
        advice = f"Accepted ({finding.accepted})" if finding.accepted else finding.advice
        message = "\n".join(filter(None, (finding.citation, advice)))
        yield _command(level, message, **properties, title=f"{finding.kind}: {finding.id}")
    if not fits:
        overflow = f"{len(findings) - len(shown)} more are not shown here; see the job's summary"
        yield _command(level, overflow, title="validate")


def _command(level: str, message: str, **properties: str) -> str:
    listed = ",".join(
        f"{name}={_escape(value).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
    )
    return f"::{level} {listed}::{_escape(message)}"


def _escape(text: str) -> str:
    return Outline.text(text).replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
