"""`validate status`"""

from __future__ import annotations

from pathlib import Path

import click

from validate_core.cli import options
from validate_core.cli.output import print_json, say
from validate_core.records.run import Request
from validate_core.session import open_session
from validate_core.status import ShellStatus, Status


@click.command("status")
@options.as_json
@options.verbose
def command(as_json: bool) -> int:
    """Exit 0 only if the last verdict is `validated`, and for these very files."""
    with open_session(Request(Path.cwd(), no_stamp=True)) as session:
        session.refuse_stray_settings()
        return _tell(ShellStatus(session), as_json)


def _tell(now: Status, as_json: bool) -> int:
    verdict = now.last.verdict if now.last else None
    if as_json:
        state = {"ok": now.validated, "verdict": verdict, "stale": now.stale, "tree": now.tree}
        print_json(state | {"changed": _changed(now), "chosen_base": now.chosen_base})
    elif now.last is None or verdict is None:
        say("no verdict: run `validate run`")
    elif now.stale:
        changed = "the files have" if now.last.tree != now.tree else f"{now.drift} has"
        say(f"stale: {changed} changed since the last verdict ({verdict}); run `validate run`")
    else:
        count = len(now.last.findings)
        line = f"{verdict}: {count} finding{'s' * (count != 1)}" if count else verdict
        if now.chosen_base:
            line += f" (against --base {now.chosen_base}, which is not the default base)"
        say(line)
    return 0 if now.validated else 1


def _changed(now: Status) -> str | None:
    if not (now.last and now.stale):
        return None
    return "the files" if now.last.tree != now.tree else now.drift
