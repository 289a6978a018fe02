"""Builder gates: domain profiles, their gates, and an audit of the log. See docs/builder.md."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from validate_core.api import Runner, Workspace, hookimpl, lazy_imports

with lazy_imports():
    from validate_plugins.claims.builder import commands, files, gate_runner, probe_runner

if TYPE_CHECKING:
    import click


@hookimpl
def validate_commands() -> Iterable[click.Command]:
    return [commands.builder]


@hookimpl
def validate_runners() -> Iterable[Runner]:
    return [gate_runner.GateRunner(), probe_runner.ProbeRunner()]


@hookimpl
def validate_workspaces() -> Iterable[type[Workspace]]:
    return [files.BuilderFiles]
