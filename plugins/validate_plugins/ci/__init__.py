"""GitHub Actions and GitLab CI: results where people look, and reviewers' acceptances."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from validate_core.api import Reporter, hookimpl

if TYPE_CHECKING:
    import click


@hookimpl
def validate_reporters() -> Iterable[Reporter]:
    if not any(map(os.environ.get, ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "GITLAB_CI"))):
        return ()
    from validate_plugins.ci.actions import Annotations, StepSummary
    from validate_plugins.ci.comment import RequestComment

    return Annotations(), StepSummary(), RequestComment()


@hookimpl
def validate_commands() -> Iterable[click.Command]:
    from validate_plugins.ci.commands import ci

    return [ci]
