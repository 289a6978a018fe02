"""The hooks. Each only registers things, and none sees another's answer."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    import click

    from validate_core.host.interfaces import GuardRule, Reader, Reporter, Runner
    from validate_core.workspace import Workspace

#: A plugin may state the one that it was written for as `validate_api_version`.
API_VERSION = 1

hookimpl = pluggy.HookimplMarker("validate")
_hookspec = pluggy.HookspecMarker("validate")


@_hookspec
def validate_runners() -> Iterable[Runner]:
    """Runners, which detect and run checks."""
    return ()


@_hookspec
def validate_readers() -> Iterable[Reader]:
    """Readers of report formats."""
    return ()


@_hookspec
def validate_reporters() -> Iterable[Reporter]:
    """Reporters, which present a finished run."""
    return ()


@_hookspec
def validate_guard_rules() -> Iterable[GuardRule]:
    """Rules that the judge holds the change to."""
    return ()


@_hookspec
def validate_workspaces() -> Iterable[type[Workspace]]:
    """Workspaces, which are tried before the git branch."""
    return ()


@_hookspec
def validate_commands() -> Iterable[click.Command]:
    """Subcommands of `validate`."""
    return ()
