"""`validate merge`"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from validate_core.cli import options
from validate_core.cli.run import conclude
from validate_core.entry import run_session
from validate_core.records.run import Request


@click.command("merge")
@click.argument(
    "folders",
    nargs=-1,
    required=True,
    metavar="DIR...",
    type=click.Path(path_type=Path, resolve_path=True),
)
@options.accept
@options.no_stamp
@options.yes
@options.post
@options.out
@options.as_json
def command(folders: tuple[Path, ...], **given: Any) -> int:
    """Join the --out folders of shards into one verdict."""
    from validate_core.pipeline import run_pipeline
    from validate_core.plan.planner import make_plan
    from validate_core.shards.record import require_match
    from validate_core.shards.run import gather_logs, prepare_merge

    request, shards = prepare_merge(Request(Path.cwd(), **given), folders)
    with run_session(request) as session:
        plan = make_plan(session)
        require_match(list(shards.values()), session.snapshot.digest, plan)
        gather_logs(session, plan, shards)
        run = run_pipeline(session, shards)
    return conclude(run, session)
