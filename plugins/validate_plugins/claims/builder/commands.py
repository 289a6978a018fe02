"""The commands of `validate builder`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from validate_core.api import Request, lazy_imports, print_json, say, to_data
from validate_plugins.claims import options

with lazy_imports():
    from validate_plugins.claims.builder import audit, gates, project, selection, stack


def _run_options(command: Callable[..., int]) -> Callable[..., int]:
    for option in (
        options.as_json,
        options.accept,
        options.no_cache,
        options.base,
        click.option(
            "--cwd", type=click.Path(path_type=Path), metavar="DIR", help="Run the commands here."
        ),
        click.option("--project", "name", metavar="NAME", help="As in docs/<project>-intent.md."),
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
def profile_command(text: tuple[str, ...], as_json: bool) -> int:
    """Select the profile that fits TEXT and the detected stack, and say why."""
    current = project.BuilderProject()
    detected = stack.stack_of(current.tree)
    choice = selection.choose(current.profiles(), " ".join(text) or current.goal(), detected)
    if as_json:
        print_json({**to_data(choice), "stack": detected})
    else:
        say(f"{choice.profile or 'None is selected'}: {choice.reason}")
        for each in choice.candidates:
            line = f"  {each.score}  {each.profile}: {', '.join(each.matched) or 'none'}"
            if each.excluded_by:
                line += f"; excluded by Do Not Use When: {each.excluded_by}"
            say(line)
    return 0 if choice.profile else 1


@builder.command("gates")
@click.option("--log", is_flag=True, help="Write the results to docs/<project>-verification.md.")
@_run_options
def gates_command(log: bool, profile: str, name: str, cwd: Path, **given: Any) -> int:
    """Run the profile's gates, Automated Checks and Detections."""
    return gates.run_gates(_request(given), project.BuilderProject(name, profile, cwd), log)


@builder.command("audit")
@_run_options
def audit_command(profile: str, name: str, cwd: Path, **given: Any) -> int:
    """Hold the verification log, the intent and the profile to a fresh run."""
    return audit.run_audit(_request(given), project.BuilderProject(name, profile, cwd))
