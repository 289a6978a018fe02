"""Sprint contracts, graded on evidence. See docs/contracts.md."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from validate_core.api import Workspace, hookimpl, lazy_imports

with lazy_imports():
    from validate_plugins.claims.contracts import commands, files

if TYPE_CHECKING:
    import click


@hookimpl
def validate_commands() -> Iterable[click.Command]:
    return [commands.contract]


@hookimpl
def validate_workspaces() -> Iterable[type[Workspace]]:
    return [files.ContractFiles]
