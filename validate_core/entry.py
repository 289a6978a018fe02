"""The way in for a plugin's command. It imports the pipeline only when it is called."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from validate_core.cli.output import say

if TYPE_CHECKING:
    from validate_core.records.run import Request, Run
    from validate_core.session import Session
    from validate_core.workspace import Workspace


@contextlib.contextmanager
def run_session(request: Request, workspace: type[Workspace] | None = None) -> Iterator[Session]:
    """Under the work tree's lock. Standard output stays the command's, whatever a plugin prints."""
    from validate_core.session import open_session

    with contextlib.redirect_stdout(sys.stderr), open_session(request, workspace, lock=True) as it:
        yield it


def run_validation(
    request: Request, workspace: type[Workspace] | None = None, *, show: bool = False
) -> Run:
    """What `validate run` does, in `workspace` if one is given. `show` prints the usual view."""
    from validate_core.pipeline import run_pipeline

    with run_session(request, workspace) as session:
        run = run_pipeline(session)
    present(run, session, show)
    return run


def present(run: Run, session: Session, show: bool) -> None:
    """Without `show`, standard output is left to the caller."""
    if show:
        from validate_core.cli.view import show_run

        show_run(run, session.repository.root, session.workspace.out)
    else:
        for error in run.verdict.errors:
            say(f"validate: {error}", err=True)
    for line in session.workspace.parting_words():
        say(line, err=not show)
