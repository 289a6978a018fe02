"""`validate contract`. It imports its work only when it is called."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from validate_core.api import Request
from validate_plugins.claims import options


@click.command("contract")
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--log", is_flag=True, help="Add this iteration's row to the Sprint Log.")
@options.base
@options.accept
@options.no_cache
@options.as_json
def contract(file: Path | None, log: bool, **given: Any) -> int:
    """Score a sprint contract on evidence. Default: all in docs/contracts."""
    from validate_plugins.claims.contracts.score import grade_all

    return grade_all(Request(Path.cwd(), everything=True, no_stamp=True, **given), file, log)
