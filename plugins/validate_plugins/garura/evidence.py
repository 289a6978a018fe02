"""The evidence file: what one round did, for whoever audits the epic."""

from __future__ import annotations

import datetime
import itertools
import os
from collections.abc import Mapping
from pathlib import Path

from validate_core.api import dump_yaml, write_text
from validate_plugins.garura.progress import STEPS, Journal, now
from validate_plugins.reporters.quoting import code, prose, row

_ARTIFACTS = (
    *("scope.json", "plan/checks.yaml", "plan/check-choices.yaml", "results/summary.json"),
    *("gates-map.json", "findings.yaml", "verdict.json", "report.md", "tree-modified.patch"),
)


def write_evidence(
    journal: Journal, epic_id: str, out: Path, outcome: Mapping[str, str | None]
) -> Path:
    """A round has one file, which a run that takes the round up writes again."""
    if journal.progress.evidence is None:
        journal.finish({}, evidence=_free_name(journal))
    progress, folder = journal.progress, journal.folder
    front = {
        "schema_version": 1,
        "play": "validate",
        "run_id": progress.run_id,
        "issue": folder.number,
        "started_at": progress.started_at,
        "completed_at": now(),
        **outcome,
        "stop_condition": "unmet" if outcome["exit_reason"] else "held",
        "session_id": progress.session_id,
    }
    steps = {**progress.steps, "close": outcome["status"]}
    rows = (
        row(f"{number}. {step}", prose(steps.get(step) or "not finished"))
        for number, step in enumerate(STEPS, 1)
    )
    decision = progress.checkpoint
    parts = [
        f"---\n{dump_yaml(front)}---",
        f"# Validation of epic {code(epic_id)}, round {progress.round}",
        "## Artifacts",
        "\n".join(f"- {code(folder.show(path))}" for path in _artifacts(journal, out)),
        "## Step results",
        "\n".join(["| Step | Result |", "|---|---|", *rows]),
        "## Checkpoint decision",
        f"It was {decision.outcome}: {prose(decision.reason)}" if decision else "Not reached.",
    ]
    path = folder.evidence(str(progress.evidence))
    write_text(path, "\n\n".join(parts) + "\n")
    return path


def commit(journal: Journal, epic_id: str, path: Path) -> str:
    """Commit `path` and leave all else as it is, staged or not. Gives what came of it."""
    git, name = journal.folder.repository.git, str(path)
    message = f"Record round {journal.progress.round} of the validation of epic {epic_id}"
    done = git.attempt("add", "--force", "--", name)
    if not done.exit and git.attempt("diff", "--cached", "--quiet", "--", name).exit:
        done = git.attempt("commit", "--quiet", "--only", "-m", message, "--", name)
    if not done.exit:
        return "committed"
    git.attempt("reset", "--quiet", "--", name)
    return "not committed: " + os.fsdecode(done.stderr).strip().rpartition("\n")[2]


def _artifacts(journal: Journal, out: Path) -> list[Path]:
    folder, label = journal.folder, journal.label
    paths = [out / name for name in _ARTIFACTS] + sorted((out / "plan/proposals").glob("*.md"))
    if journal.has("stamp"):
        paths += [folder.spine_before, folder.record(label), folder.round_report(label)]
        paths += [folder.report, folder.escalation]
    return [path for path in (*paths, folder.stop_condition) if path.exists()]


def _free_name(journal: Journal) -> str:
    start = datetime.datetime.now(datetime.UTC)
    times = (start + datetime.timedelta(seconds=later) for later in itertools.count())
    names = (f"{time:%Y%m%d-%H%M%S}" for time in times)
    return next(name for name in names if not journal.folder.evidence(name).exists())
