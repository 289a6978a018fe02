"""`validate status`"""

from __future__ import annotations

from pathlib import Path

import click

from validate_core.cli import options
from validate_core.cli.output import print_json, say
from validate_core.status import Standing, standing


@click.command("status")
@options.as_json
def command(as_json: bool) -> int:
    """Exit 0 only if the last verdict is `validated`, and for these very files."""
    with standing(Path.cwd()) as now:
        return _tell(now, as_json)


def _tell(now: Standing, as_json: bool) -> int:
    verdict = now.last.verdict if now.last else None
    if as_json:
        print_json({"ok": now.validated, "verdict": verdict, "stale": now.stale, "tree": now.tree})
    elif now.last is None or verdict is None:
        say("no verdict: run `validate run`")
    elif now.stale:
        say(f"stale: the files have changed since the last verdict ({verdict}); run `validate run`")
    else:
        count = len(now.last.findings)
        say(f"{verdict}: {count} finding{'s' * (count != 1)}" if count else verdict)
    return 0 if now.validated else 1
