"""`validate run`"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import click

from validate_core.cli import options
from validate_core.cli.entry import print_verdict, showing_progress
from validate_core.cli.output import print_json, say
from validate_core.lazy import lazy_imports
from validate_core.records.finding import Verdict
from validate_core.records.run import Request

with lazy_imports():
    from validate_core import service

_MOST_SHARDS = 1000


def _shard(ctx: click.Context, param: click.Parameter, given: str | None) -> tuple[int, int] | None:
    if given is None:
        return None
    numbers = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", given.strip())
    if not numbers or not 1 <= int(numbers[1]) <= int(numbers[2]) <= _MOST_SHARDS:
        raise click.BadParameter(f"write it as I/N, with I from 1 to N and N up to {_MOST_SHARDS}")
    return int(numbers[1]), int(numbers[2])


@click.command("run")
@options.base
@options.epic
@options.no_epic
@options.manifest
@options.only
@click.option("--max-parallel", type=click.IntRange(1), metavar="N", help="Default: the cores.")
@options.everything
@click.option("--fail-fast", is_flag=True, help="Try likely failures first, and stop at one.")
@click.option("--no-cache", is_flag=True, help="Neither use nor keep cached results.")
@click.option("--no-install", is_flag=True, help="Fail where a tool would have to be downloaded.")
@click.option("--shard", callback=_shard, metavar="I/N", help="Run one part, for `validate merge`.")
@click.option(
    "--durations",
    type=click.Path(path_type=Path, resolve_path=True, dir_okay=False),
    metavar="FILE",
    help="Balance the shards by an earlier run's durations.json, if FILE exists.",
)
@options.accept
@options.no_stamp
@options.yes
@options.post
@click.option("--session-id", metavar="ID", help="The calling agent's, for an epic's evidence.")
@click.option("--commit-evidence", is_flag=True, help="Commit an epic's evidence file.")
@options.out
@options.as_json
@options.verbose
def command(**given: Any) -> int:
    """Run the checks, hold them to the bars, and give a verdict."""
    request = Request(Path.cwd(), **given)
    if request.epic and request.no_epic:
        raise click.UsageError("--epic and --no-epic contradict each other")
    if request.shard:
        return _run_shard(request, *request.shard)
    with showing_progress() as listener:
        report = service.run(request, listener=listener)
    return print_verdict(report, request.as_json)


def _run_shard(request: Request, index: int, count: int) -> int:
    if request.only or request.fail_fast:
        raise click.UsageError("a shard runs all of its part: leave out --only and --fail-fast")
    with showing_progress() as listener:
        shard = service.run_shard(request, index, count, listener)
    if request.as_json:
        print_json(Verdict(ok=False, verdict=None, checks=shard.checks, tree=shard.tree))
    else:
        say(f"Shard {index}/{count} is written to {shard.out}. `validate merge` gives the verdict.")
    return 0
