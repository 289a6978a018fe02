"""`validate ci`: reads a job's pull request, before any of the project's code runs."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

import click

from validate_core.api import Repository, lazy_imports, plain_text, say

with lazy_imports():
    from validate_plugins.ci import event, reviews
    from validate_plugins.forges import rest


@click.group("ci")
def ci() -> None:
    """Ask the pull or merge request that this CI job is for."""


@ci.command("accepted")
def accepted() -> None:
    """Print an --accept flag, one a line, for each finding that a reviewer accepted."""
    if request := event.current_request():
        with _warn_on_failure("no acceptance was read"):
            repository = Repository.containing(Path.cwd())
            for each in reviews.reviews_of(repository, request).acceptances():
                if each.refusal:
                    message = f"@{each.by}'s acceptance of {each.fingerprint} doesn't count"
                    say(f"validate: {message}: {each.refusal}", err=True)
                else:
                    click.echo(plain_text(f"--accept={each.fingerprint}={each.by}: {each.reason}"))


@ci.command("branch")
def branch() -> None:
    """Print the pull request's branch, which a merge queue's event doesn't name."""
    request = event.current_request()
    if name := os.environ.get("GITHUB_HEAD_REF"):
        click.echo(name)
    elif request:
        with _warn_on_failure("the branch is not known"):
            click.echo(reviews.reviews_of(Repository.containing(Path.cwd()), request).branch)


@contextlib.contextmanager
def _warn_on_failure(consequence: str) -> Iterator[None]:
    """Turn a failure of the service into a warning, so that the job goes on to a verdict."""
    # Safe: an acceptance that wasn't read leaves its finding blocking.
    try:
        yield
    except rest.ForgeError as error:
        say(f"validate: {consequence}: {error}", err=True)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        say(f"validate: {consequence}: the service gave an unexpected answer ({error!r})", err=True)
