"""Epic mode: one validation round on an epic of a garura product. See docs/epics.md."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from validate_core.api import OwnFiles, Repository, Request, Workspace, hookimpl

CONFIG = ".garura/core/config.yaml"


class Garura(Workspace):
    """Tells a garura product from any other repository, for which it loads nothing more."""

    name = "garura"

    @classmethod
    def own_files(cls, repository: Repository) -> OwnFiles:
        if not (repository.root / CONFIG).exists():
            return OwnFiles()
        from validate_plugins.garura.own_files import own_files

        return own_files(repository)

    @classmethod
    def records(cls, repository: Repository) -> Sequence[Path]:
        if not (repository.root / CONFIG).exists():
            return ()
        from validate_plugins.garura.own_files import records

        return records(repository)

    @classmethod
    def open(cls, request: Request, repository: Repository) -> Workspace | None:
        if request.no_epic or not (repository.root / CONFIG).exists():
            return None
        from validate_plugins.garura.epic_lookup import open_epic

        return open_epic(request, repository)


@hookimpl
def validate_workspaces() -> Iterable[type[Workspace]]:
    return [Garura]
