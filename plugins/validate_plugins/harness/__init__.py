"""A coding agent's loop: its starter files, and hooks that keep it from stopping early."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from validate_core.api import hookimpl

if TYPE_CHECKING:
    import click


@hookimpl
def validate_commands() -> Iterable[click.Command]:
    from validate_plugins.harness.commands import harness, hook

    return [harness, hook]
