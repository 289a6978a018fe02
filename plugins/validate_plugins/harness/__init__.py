"""Support for coding agents: starter files, and hooks that keep an agent from stopping early."""

from __future__ import annotations

from collections.abc import Iterable

from validate_core.api import hookimpl, lazy_imports

with lazy_imports():
    import click

    from validate_plugins.harness import commands


@hookimpl
def validate_commands() -> Iterable[click.Command]:
    return [commands.harness, commands.hook]
