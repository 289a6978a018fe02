"""GitHub Actions and GitLab CI: results where people look, and reviewers' acceptances."""

from __future__ import annotations

import os
from collections.abc import Iterable

from validate_core.api import Reporter, hookimpl, lazy_imports

with lazy_imports():
    import click

    from validate_plugins.ci import actions, commands, comment


@hookimpl
def validate_reporters() -> Iterable[Reporter]:
    if not any(map(os.environ.get, ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "GITLAB_CI"))):
        return ()
    return actions.Annotations(), actions.StepSummary(), comment.RequestComment()


@hookimpl
def validate_commands() -> Iterable[click.Command]:
    return [commands.ci]
