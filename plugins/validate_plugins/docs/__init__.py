"""Doc freshness: `validate docs`, and the runner `docs` for a plan."""

from __future__ import annotations

from collections.abc import Iterable

from validate_core.api import Evidence, Job, Runner, hookimpl, lazy_imports

with lazy_imports():
    import click

    from validate_plugins.docs import command, inspection


class DocsRunner(Runner):
    name = "docs"

    def run(self, job: Job) -> Evidence:
        return inspection.run_check(job)


@hookimpl
def validate_runners() -> Iterable[Runner]:
    return [DocsRunner()]


@hookimpl
def validate_commands() -> Iterable[click.Command]:
    return [command.docs]
