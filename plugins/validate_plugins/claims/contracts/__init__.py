"""Sprint contracts, graded on evidence. See docs/contracts.md."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from validate_core.api import Workspace, hookimpl

if TYPE_CHECKING:
    import click


@hookimpl
def validate_commands() -> Iterable[click.Command]:
    from validate_plugins.claims.contracts.commands import contract

    return [contract]


@hookimpl
def validate_workspaces() -> Iterable[type[Workspace]]:
    from validate_plugins.claims.contracts.files import ContractFiles

    return [ContractFiles]
