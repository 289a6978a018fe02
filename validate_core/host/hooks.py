"""The hooks. Each only registers things, and none sees another's answer."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    import click

    from validate_core.host.analyses import Analysis
    from validate_core.host.interfaces import GuardRule, Reader, Reporter, Runner
    from validate_core.host.languages import Language
    from validate_core.host.measures import Measure
    from validate_core.tools.definition import Tool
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
def validate_languages() -> Iterable[Language]:
    """Languages: their files, their syntax, and how their tests look."""
    return ()


@_hookspec
def validate_tools() -> Iterable[Tool]:
    """Tools: how to run one, and how its findings can be suppressed."""
    return ()


@_hookspec
def validate_measures() -> Iterable[Measure]:
    """Measures, with the words by which a bar names them."""
    return ()


@_hookspec
def validate_analyses() -> Iterable[Analysis]:
    """Analyses, which run after the checks and can only add evidence."""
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
