"""The command `validate contract`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from validate_core.api import Request, lazy_imports
from validate_plugins.claims import options

with lazy_imports():
    from validate_plugins.claims.contracts import score


@click.command("contract")
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--log", is_flag=True, help="Add this iteration's row to the Sprint Log.")
@options.base
@options.accept
@options.no_cache
@options.as_json
def contract(file: Path | None, log: bool, **given: Any) -> int:
    """Score a sprint contract on evidence. Default: all in docs/contracts."""
    request = Request(Path.cwd(), everything=True, no_stamp=True, **given)
    return score.grade_all(request, file, log)
