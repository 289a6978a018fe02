"""`validate merge`"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from validate_core.cli import options
from validate_core.cli.entry import print_verdict, showing_progress
from validate_core.lazy import lazy_imports
from validate_core.records.run import Request

with lazy_imports():
    from validate_core import service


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
    request = Request(Path.cwd(), **given)
    with showing_progress() as listener:
        report = service.merge(request, folders, listener)
    return print_verdict(report, request.as_json)
