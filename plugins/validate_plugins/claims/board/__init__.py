"""Task boards: their order, their next wave, and whether `done` is true. See docs/boards.md."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from validate_core.api import Runner, hookimpl, lazy_imports

with lazy_imports():
    from validate_plugins.claims.board import commands, runner

if TYPE_CHECKING:
    import click


@hookimpl
def validate_commands() -> Iterable[click.Command]:
    return [commands.board]


@hookimpl
def validate_runners() -> Iterable[Runner]:
    return [runner.TaskRunner()]
