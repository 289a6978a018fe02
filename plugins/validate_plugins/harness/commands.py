"""The commands `validate harness` and `validate hook`."""

from __future__ import annotations

from pathlib import Path

import click

from validate_core.api import lazy_imports

with lazy_imports():
    from validate_plugins.harness import context_hook, event, pre_tool_hook, setup, stop_hook


@click.group("harness")
def harness() -> None:
    """Set a repository up for a coding agent."""


@harness.command("init")
@click.option("--hooks-only", is_flag=True, help="Write just the hooks.")
def init(hooks_only: bool) -> None:
    """Write the agents, commands, docs and hooks for Claude Code. Overwrites nothing."""
    setup.set_up(Path.cwd(), hooks_only)


@click.group("hook")
def hook() -> None:
    """Answer a coding agent's hook, whose event is on standard input."""


@hook.command("stop")
@click.option(
    "--deadline",
    type=click.IntRange(1, 86_400),
    default=540,
    metavar="SECONDS",
    help="Give up before the agent's own timeout would let it stop. Default: 540.",
)
def stop(deadline: int) -> int:
    """Block the agent from stopping on work that isn't validated."""
    return stop_hook.respond(event.read(), deadline)


@hook.command("pre-tool")
def pre_tool() -> int:
    """Deny what is a person's to do, and ask for a rethink when edits go in circles."""
    return event.run_advisory_hook(pre_tool_hook.respond)


@hook.command("context")
def context() -> int:
    """Tell the agent the branch, the bars and the last verdict."""
    return event.run_advisory_hook(context_hook.respond)
