"""The options and arguments that the commands share."""

from __future__ import annotations

from pathlib import Path

import click

from validate_core.api import Repository

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON record and no more.")
base = click.option("--base", metavar="REF", help="Measure the change against this.")
no_cache = click.option("--no-cache", is_flag=True, help="Neither use nor keep cached results.")
accept = click.option(
    "--accept",
    multiple=True,
    metavar="FINGERPRINT[=TEXT]",
    help="Accept a finding or give a sign-off, as a person decided.",
)


def resolve_path(given: Path, repository: Repository) -> Path:
    """From the working folder, else from the root."""
    from_root = repository.root / given
    return (from_root if from_root.exists() and not given.exists() else given).resolve()
