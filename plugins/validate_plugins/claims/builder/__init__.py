"""Builder gates: domain profiles, their gates, and an audit of the log. See docs/builder.md."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from validate_core.api import Runner, Workspace, hookimpl

if TYPE_CHECKING:
    import click


@hookimpl
def validate_commands() -> Iterable[click.Command]:
    from validate_plugins.claims.builder.commands import builder

    return [builder]


@hookimpl
def validate_runners() -> Iterable[Runner]:
    from validate_plugins.claims.builder.runners import GateRunner, ProbeRunner

    return [GateRunner(), ProbeRunner()]


@hookimpl
def validate_workspaces() -> Iterable[type[Workspace]]:
    from validate_plugins.claims.builder.files import BuilderFiles

    return [BuilderFiles]
