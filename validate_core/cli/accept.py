"""`validate accept`"""

from __future__ import annotations

from pathlib import Path

import click

from validate_core.cli import options
from validate_core.cli.output import say
from validate_core.lazy import lazy_imports
from validate_core.records.run import Request

with lazy_imports():
    from validate_core import service


@click.command("accept")
@click.argument("fingerprint")
@click.option("--reason", required=True, metavar="TEXT", help="Why; it shows in every report.")
@options.base
def command(fingerprint: str, reason: str, base: str | None) -> None:
    """Accept one suspect change or inherited failure, or sign off one manual gate."""
    if not reason.strip():
        raise click.UsageError("--reason must say why")
    request = Request(Path.cwd(), base=base)
    finding = service.accept(request, fingerprint.strip().lower(), reason.strip())
    headline = finding.citation.partition("\n")[0]
    say(f"Accepted {finding.location}: {headline}\nIt holds until that content changes.")
