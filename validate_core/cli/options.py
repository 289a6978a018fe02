"""The options that several commands share."""

from __future__ import annotations

from pathlib import Path

import click

from validate_core.lazy import lazy_imports

with lazy_imports():
    from validate_core.cli import verbose as verbose_log


def _enable_verbose(ctx: click.Context, param: click.Parameter, given: bool) -> None:
    if given:
        verbose_log.enable()


def _ids(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    ids = tuple(name.strip() for value in given for name in value.split(",") if name.strip())
    if given and not ids:
        raise click.BadParameter("name at least one check")
    return ids


base = click.option(
    "--base", metavar="REF", help="Measure the change against this branch or commit."
)
epic = click.option("--epic", metavar="ID", help="The epic; default: the branch's.")
no_epic = click.option(
    "--no-epic", is_flag=True, help="Use branch mode in a product that has epics."
)
manifest = click.option(
    "--manifest",
    type=click.Path(path_type=Path, resolve_path=True),
    metavar="FILE",
    help="Plan the checks in FILE and no others.",
)
only = click.option(
    "--only",
    multiple=True,
    callback=_ids,
    metavar="ID,ID",
    help="Run just these checks. The others count only if their results are cached.",
)
everything = click.option("--all", "everything", is_flag=True, help="Don't narrow to the change.")
accept = click.option(
    "--accept", multiple=True, metavar="FINGERPRINT", help="Accept a finding, as a person decided."
)
no_stamp = click.option(
    "--no-stamp", is_flag=True, help="Give a verdict; stamp no epic and spend no round."
)
yes = click.option("--yes", is_flag=True, help="Approve an epic's plan at its checkpoint.")
post = click.option(
    "--post/--no-post", default=None, help="Post the report to the issue or pull request."
)
out = click.option(
    "--out",
    type=click.Path(path_type=Path, resolve_path=True, file_okay=False),
    metavar="DIR",
    help="Write the artifacts here; default: .validate.",
)
verbose = click.option(
    "--verbose",
    is_flag=True,
    expose_value=False,
    is_eager=True,
    callback=_enable_verbose,
    help="Log commands, cache use and the guard's reasons to standard error.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON record and no more.")
