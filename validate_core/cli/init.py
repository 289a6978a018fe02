"""`validate init`"""

from __future__ import annotations

from pathlib import Path

import click

from validate_core.cli.output import say
from validate_core.lazy import lazy_imports

with lazy_imports():
    from validate_core import service


@click.command("init")
def command() -> None:
    """Write a starter config and lenses from what is detected. Overwrites nothing."""
    for file in service.init(Path.cwd()):
        say(f"{'wrote' if file.is_new else 'kept'} {file.path}")
    say("Next: `validate plan` shows what will run, and `validate doctor` what is missing.")
