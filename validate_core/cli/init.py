"""`validate init`"""

from __future__ import annotations

from pathlib import Path

import click

from validate_core.cli.entry import showing_progress
from validate_core.cli.output import say
from validate_core.lazy import lazy_imports

with lazy_imports():
    from validate_core import service


@click.command("init")
def command() -> None:
    """Measure the project, and write a config and bars that it meets. Overwrites nothing."""
    with showing_progress() as listener:
        files = service.init(Path.cwd(), listener)
    for file in files:
        say(f"{'wrote' if file.is_new else 'kept'} {file.path}")
    say("Next: `validate plan` shows what will run, and `validate doctor` what is missing.")
