"""The `validate` group. Each command is imported only when it is called."""

from __future__ import annotations

import importlib
import sys
from typing import Any

import click

from validate_core.cli import options
from validate_core.cli.output import exit_on_error
from validate_core.lazy import lazy_imports

with lazy_imports():
    from validate_core.host import registry

_BUILT_IN = (
    "run",
    "plan",
    "status",
    "guard",
    "accept",
    "read",
    "merge",
    "init",
    "doctor",
    "plugins",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(dict.fromkeys([*_BUILT_IN, *sorted(_plugin_commands())]))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _BUILT_IN:
            return _plugin_command(cmd_name)
        command: click.Command = importlib.import_module(f"validate_core.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write the list of commands, without cutting each summary to one line as click would."""
        commands = ((name, self.get_command(ctx, name)) for name in self.list_commands(ctx))
        rows = [(name, c.get_short_help_str(200)) for name, c in commands if c and not c.hidden]
        with formatter.section("Commands"):
            formatter.write_dl(rows)

    def main(self, *args: Any, **kwargs: Any) -> Any:
        with exit_on_error(as_json="--json" in sys.argv):
            kwargs["standalone_mode"] = False
            sys.exit(super().main(*args, **kwargs) or 0)


def _plugin_commands() -> dict[str, click.Command]:
    return {str(command.name): command for command in registry.installed().commands}


def _plugin_command(name: str) -> click.Command | None:
    command = _plugin_commands().get(name)
    if command is None and (refusal := registry.installed().refusal):
        raise refusal
    return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="validate-runner", message="validate %(version)s")
@options.verbose
def cli() -> None:
    """The independent check that work is done.

    Exit codes: 0 validated, 1 fix required, 2 bad usage or input, 3 halted, 130 interrupted.
    """
