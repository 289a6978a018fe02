"""The commands of `validate board`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from validate_core.api import Request, lazy_imports, print_json, say
from validate_plugins.claims import options

with lazy_imports():
    from validate_plugins.claims.board import lint, parser, verify, wave_diagram, waves

_file = click.argument("file", default="taskBoard.md", type=click.Path(path_type=Path))


@click.group("board")
def board() -> None:
    """Read a task board, and check what it claims. FILE is taskBoard.md by default."""


@board.command("lint")
@_file
@options.as_json
def lint_command(file: Path, as_json: bool) -> int:
    """Find what is missing or out of order. Runs nothing."""
    found = lint.findings_of(parser.open_board(file))
    findings = [finding for finding in found if finding.blocks]
    if as_json:
        print_json({"findings": findings, "notes": [each for each in found if not each.blocks]})
    else:
        say("\n".join(lint.lines_of(found)))
    return 1 if findings else 0


@board.command("next")
@_file
@options.as_json
def next_command(file: Path, as_json: bool) -> None:
    """List the tasks that can start now, side by side."""
    wave, held = waves.next_wave(parser.open_board(file))
    if as_json:
        reasons = [{"id": name, "reason": reason} for name, reason in held.items()]
        print_json({"wave": [task.id for task in wave], "held": reasons})
        return
    say("\n".join(f"{task.id}  {task.title}".strip() for task in wave) or "No task can start.")
    for name, reason in held.items():
        say(f"Held back: {name} {reason}", err=True)


@board.command("tree")
@_file
@options.as_json
def tree_command(file: Path, as_json: bool) -> None:
    """Draw the waves from top to bottom."""
    opened = parser.open_board(file)
    all_waves = waves.all_waves(opened)
    if as_json:
        print_json({"waves": [[task.id for task in wave] for wave in all_waves]})
    else:
        say(wave_diagram.draw_waves(opened, all_waves))


@board.command("verify")
@_file
@click.option("--task", "tasks", multiple=True, metavar="ID", help="This task. Repeatable.")
@click.option("--milestone", metavar="ID", help="Its tasks, and the global commands.")
@click.option("--write", is_flag=True, help="Set `done` and the evidence, or `repair_needed`.")
@options.base
@options.accept
@options.as_json
def verify_command(
    file: Path, tasks: tuple[str, ...], milestone: str | None, write: bool, **given: Any
) -> int:
    """Run the commands of each task that claims `done` or `validating`."""
    if tasks and milestone:
        raise click.UsageError("give --task or --milestone, not both")
    # A board's commands are written to run one after another.
    request = Request(Path.cwd(), everything=True, no_stamp=True, max_parallel=1, **given)
    return verify.verify_board(request, file, tasks, milestone, write)
