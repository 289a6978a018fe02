"""`validate run`"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from validate_core.cli import options
from validate_core.cli.output import print_json, say
from validate_core.entry import run_validation
from validate_core.records.run import Request


@click.command("run")
@options.base
@options.epic
@options.no_epic
@options.manifest
@options.only
@click.option("--max-parallel", type=click.IntRange(1), metavar="N", help="Default: the cores.")
@options.everything
@click.option("--fail-fast", is_flag=True, help="Try likely failures first, and stop at one.")
@click.option("--no-cache", is_flag=True, help="Neither use nor keep remembered results.")
@options.accept
@click.option("--no-stamp", is_flag=True, help="Give a verdict; stamp no epic and spend no round.")
@click.option("--yes", is_flag=True, help="Approve an epic's plan at its checkpoint.")
@click.option(
    "--post/--no-post", default=None, help="Post the report to the issue or pull request."
)
@click.option("--session-id", metavar="ID", help="The calling agent's, for an epic's evidence.")
@click.option("--commit-evidence", is_flag=True, help="Commit an epic's evidence file.")
@options.out
@options.as_json
def command(as_json: bool, **given: Any) -> int:
    """Run the checks, hold them to the bars, and give a verdict."""
    request = Request(Path.cwd(), **given)
    if request.epic and request.no_epic:
        raise click.UsageError("--epic and --no-epic contradict each other")
    run = run_validation(request, show=not as_json)
    for error in run.verdict.errors:
        say(f"validate: {error}", err=True)
    if as_json:
        print_json(run.verdict)
    return run.verdict.exit_code
