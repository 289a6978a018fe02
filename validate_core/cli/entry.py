"""A run from the command line, for our commands and for those of plugins."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from validate_core.cli.output import print_json, say
from validate_core.lazy import lazy_imports

with lazy_imports():
    from validate_core import service
    from validate_core.cli import progress, view

if TYPE_CHECKING:
    from validate_core.listener import Listener
    from validate_core.records.run import Request, Run
    from validate_core.workspace import Workspace


@contextlib.contextmanager
def showing_progress() -> Iterator[Listener]:
    """Yield the terminal's listener. Meanwhile, what a plugin prints goes to standard error."""
    with contextlib.redirect_stdout(sys.stderr):
        yield progress.TerminalListener()


def run_validation(
    request: Request, workspace: type[Workspace] | None = None, *, show: bool = False
) -> Run:
    """Do what `validate run` does, in `workspace` if one is given. `show` prints the usual view."""
    with showing_progress() as listener:
        report = service.run(request, workspace, listener)
    _print(report, show)
    return report.run


def print_verdict(report: service.RunReport, as_json: bool) -> int:
    """Print a finished run, and return its exit code."""
    _print(report, show=not as_json)
    if as_json:
        print_json(report.run.verdict)
    return report.run.verdict.exit_code


def _print(report: service.RunReport, show: bool) -> None:
    """Print the run's errors and closing lines. Only with `show` is standard output used."""
    if show:
        view.show_run(report.run, report.root, report.out)
    else:
        for error in report.run.verdict.errors:
            say(f"validate: {error}", err=True)
    for line in report.closing_lines:
        say(line, err=not show)
