"""The framework's records of its own steps, which are no part of the work that is checked."""

from __future__ import annotations

import re
from pathlib import Path

from validate_core.api import InputError, OwnFiles, Repository, folder_of
from validate_plugins.garura.settings import GaruraSettings, on_disk, read_settings
from validate_plugins.garura.spine_edit import without_stamps

# Source code in an issue's folder is still part of the change.
_IN_ISSUE = (
    r"context/results/[^/]+\.(log\Z|files/)"
    r"|context/(report\.(html|sarif|junit\.xml)\Z|tree-modified\.patch\Z)"
    r"|.*\.(ya?ml|json|md)\Z"
)
_RECORDS = ("validate", "evidence/validate", "status/stop-condition-validate.yaml")
_DRAFT = r"\.validate-[0-9-]+\.draft\Z"


def own_files(repository: Repository) -> OwnFiles:
    root, settings = repository.root, _settings(repository)
    spines = {settings.spine, repository.display((root / settings.spine).resolve())}
    patterns = (
        f"{_prefix(settings.issues)}[0-9]+/({_IN_ISSUE}|.*{_DRAFT})",
        *(_prefix(folder_of(spine)) + _DRAFT for spine in sorted(spines)),
    )
    return OwnFiles(patterns, dict.fromkeys(spines, without_stamps))


def records(repository: Repository) -> list[Path]:
    """What the rounds of every issue have written outside their output folders."""
    issues = repository.root / _settings(repository).issues
    return [path for name in _RECORDS for path in issues.glob(f"[0-9]*/{name}")]


def _settings(repository: Repository) -> GaruraSettings:
    try:
        return read_settings(on_disk(repository.root), repository.root)
    except InputError:
        # Safe: opening the epic reports it, and `--no-epic` must still work.
        return GaruraSettings()


def _prefix(folder: str) -> str:
    return "" if folder == "." else re.escape(f"{folder}/")
