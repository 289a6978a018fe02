"""Doc freshness: `validate docs`, and the runner `docs` for a plan."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from validate_core.api import Evidence, Job, Runner, hookimpl

if TYPE_CHECKING:
    import click


class DocsRunner(Runner):
    name = "docs"

    def run(self, job: Job) -> Evidence:
        from validate_plugins.docs.inspection import run_check

        return run_check(job)


@hookimpl
def validate_runners() -> Iterable[Runner]:
    return [DocsRunner()]


@hookimpl
def validate_commands() -> Iterable[click.Command]:
    from validate_plugins.docs.command import docs

    return [docs]
