"""A round's scope: what was claimed, what the last report named, and what no one claimed."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from validate_core.api import Outline, Scope, is_within
from validate_plugins.garura.issue_folder import IssueFolder
from validate_plugins.garura.rounds import PastRound
from validate_plugins.garura.settings import within


def files_in_scope(
    folder: IssueFolder, claims: Sequence[str], past: Sequence[PastRound]
) -> tuple[str, ...]:
    root = folder.repository.root
    cited = {Outline.place(finding).path for last in past[-1:] for finding in last.findings}
    inside = filter(None, (within(path, root) for path in cited))
    # A finding with no place in the code cites its check's log.
    named = (p for p in inside if os.path.isfile(root / p) and not _is_log(p, folder))
    return tuple(sorted({*claims, *named}))


def round_scope(changed: Scope, files: tuple[str, ...], number: int) -> Scope:
    """`changed` is git's scope. A claimed folder claims all that is in it."""
    claimed = set(files)
    return replace(
        changed,
        source="implement-claims" if number == 1 else "fix-claims+prior-report",
        files=files,
        round=number,
        unclaimed=tuple(path for path in changed.files if claimed.isdisjoint(_and_folders(path))),
    )


def _is_log(path: str, folder: IssueFolder) -> bool:
    return path.endswith(".log") or is_within(path, folder.show(folder.path))


def _and_folders(path: str) -> list[str]:
    return [path, *map(str, PurePosixPath(path).parents)]
