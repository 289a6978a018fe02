"""Task boards: their order, their next wave, and whether `done` is true. See docs/boards.md."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from validate_core.api import Runner, hookimpl

if TYPE_CHECKING:
    import click


@hookimpl
def validate_commands() -> Iterable[click.Command]:
    from validate_plugins.claims.board.commands import board

    return [board]


@hookimpl
def validate_runners() -> Iterable[Runner]:
    from validate_plugins.claims.board.runner import TaskRunner

    return [TaskRunner()]
