"""`validate status`"""

from __future__ import annotations

from pathlib import Path

import click

from validate_core.cli import options
from validate_core.cli.output import print_json, say
from validate_core.lazy import lazy_imports

with lazy_imports():
    from validate_core import service


@click.command("status")
@options.as_json
@options.verbose
def command(as_json: bool) -> int:
    """Exit 0 only if the last verdict is `validated`, and for these very files."""
    report = service.status(Path.cwd(), brief=not as_json)
    if as_json:
        state = {
            "ok": report.validated,
            "verdict": report.last.verdict if report.last else None,
            "stale": report.stale,
            "tree": report.tree,
            "changed": "the files" if report.files_changed else report.changed_input or None,
            "chosen_base": report.chosen_base,
        }
        print_json(state)
    else:
        say(_describe(report))
    return 0 if report.validated else 1


def _describe(report: service.StatusReport) -> str:
    if report.last is None or report.last.verdict is None:
        return "no verdict: run `validate run`"
    verdict = report.last.verdict
    if report.stale:
        changed = "the files have" if report.files_changed else f"{report.changed_input} has"
        return f"stale: {changed} changed since the last verdict ({verdict}); run `validate run`"
    count = len(report.last.findings)
    line = f"{verdict}: {count} finding{'s' * (count != 1)}" if count else verdict
    if report.chosen_base:
        line += f" (against --base {report.chosen_base}, which is not the default base)"
    return line
