"""Epic mode: one validation round on an epic of a garura product. See docs/epics.md."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from validate_core.api import (
    InputError,
    OwnFiles,
    Repository,
    Request,
    Workspace,
    hookimpl,
    lazy_imports,
)

with lazy_imports():
    from validate_plugins.garura import epic_lookup, own_files

CONFIG = ".garura/core/config.yaml"


class Garura(Workspace):
    """Tells a garura product from any other repository, for which it loads nothing more."""

    name = "garura"

    @classmethod
    def own_files(cls, repository: Repository) -> OwnFiles:
        if not (repository.root / CONFIG).exists():
            return OwnFiles()
        return own_files.own_files(repository)

    @classmethod
    def records(cls, repository: Repository) -> Sequence[Path]:
        if not (repository.root / CONFIG).exists():
            return ()
        return own_files.records(repository)

    @classmethod
    def open(cls, request: Request, repository: Repository) -> Workspace | None:
        is_product = (repository.root / CONFIG).exists()
        if request.epic and not is_product:
            raise InputError(f"--epic needs a garura product, and there is no {CONFIG}")
        if request.no_epic or not is_product:
            return None
        return epic_lookup.open_epic(request, repository)


@hookimpl
def validate_workspaces() -> Iterable[type[Workspace]]:
    return [Garura]
