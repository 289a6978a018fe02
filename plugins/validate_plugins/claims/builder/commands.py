"""`validate builder`. Each command imports its work only when it is called."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from validate_core.api import Request, print_json, say, to_data
from validate_plugins.claims import options


def _run_options(command: Callable[..., int]) -> Callable[..., int]:
    for option in (
        options.as_json,
        options.accept,
        options.no_cache,
        options.base,
        click.option(
            "--cwd", type=click.Path(path_type=Path), metavar="DIR", help="Run the commands here."
        ),
        click.option("--project", metavar="NAME", help="As in docs/<project>-intent.md."),
        click.option("--profile", metavar="NAME", help="The profile's name, id or path."),
    ):
        command = option(command)
    return command


def _request(given: dict[str, Any]) -> Request:
    # Each gate builds on what the one before it left.
    return Request(Path.cwd(), everything=True, no_stamp=True, max_parallel=1, **given)


@click.group("builder")
def builder() -> None:
    """Run the gates of a domain profile, and check what a builder claims."""


@builder.command("profile")
@click.argument("text", nargs=-1)
@options.as_json
def profile_(text: tuple[str, ...], as_json: bool) -> int:
    """Select the profile that fits TEXT and the detected stack, and say why."""
    from validate_plugins.claims.builder.project import BuilderProject
    from validate_plugins.claims.builder.selection import choose
    from validate_plugins.claims.builder.stack import stack_of

    project = BuilderProject()
    stack = stack_of(project.tree)
    choice = choose(project.profiles(), " ".join(text) or project.goal(), stack)
    if as_json:
        print_json({**to_data(choice), "stack": stack})
    else:
        say(f"{choice.profile or 'None is selected'}: {choice.reason}")
        for each in choice.candidates:
            excluded = f"; excluded by Do Not Use When: {each.excluded_by}" * bool(each.excluded_by)
            say(f"  {each.score}  {each.profile}: {', '.join(each.matched) or 'none'}{excluded}")
    return 0 if choice.profile else 1


@builder.command("gates")
@click.option("--log", is_flag=True, help="Write the results to docs/<project>-verification.md.")
@_run_options
def gates(log: bool, profile: str, project: str, cwd: Path, **given: Any) -> int:
    """Run the profile's gates, Automated Checks and Detections."""
    from validate_plugins.claims.builder.gates import run_gates
    from validate_plugins.claims.builder.project import BuilderProject

    return run_gates(_request(given), BuilderProject(project, profile, cwd), log)


@builder.command("audit")
@_run_options
def audit(profile: str, project: str, cwd: Path, **given: Any) -> int:
    """Hold the verification log, the intent and the profile to a fresh run."""
    from validate_plugins.claims.builder.audit import run_audit
    from validate_plugins.claims.builder.project import BuilderProject

    return run_audit(_request(given), BuilderProject(project, profile, cwd))
