"""`validate board`. Each command imports its work only when it is called."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from validate_core.api import Request, print_json, say
from validate_plugins.claims import options

_file = click.argument("file", default="taskBoard.md", type=click.Path(path_type=Path))


@click.group("board")
def board() -> None:
    """Read a task board, and check what it claims. FILE is taskBoard.md by default."""


@board.command("lint")
@_file
@options.as_json
def lint(file: Path, as_json: bool) -> int:
    """Find what is missing or out of order. Runs nothing."""
    from validate_plugins.claims.board.lint import findings_of, lines_of
    from validate_plugins.claims.board.parser import open_board

    found = findings_of(open_board(file))
    findings = [finding for finding in found if finding.blocks]
    if as_json:
        print_json({"findings": findings, "notes": [each for each in found if not each.blocks]})
    else:
        say("\n".join(lines_of(found)))
    return 1 if findings else 0


@board.command("next")
@_file
@options.as_json
def next_(file: Path, as_json: bool) -> None:
    """List the tasks that can start now, side by side."""
    from validate_plugins.claims.board.parser import open_board
    from validate_plugins.claims.board.waves import next_wave

    wave, held = next_wave(open_board(file))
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
def tree(file: Path, as_json: bool) -> None:
    """Draw the waves from top to bottom."""
    from validate_plugins.claims.board.parser import open_board
    from validate_plugins.claims.board.wave_diagram import draw_waves
    from validate_plugins.claims.board.waves import all_waves

    opened = open_board(file)
    waves = all_waves(opened)
    if as_json:
        print_json({"waves": [[task.id for task in wave] for wave in waves]})
    else:
        say(draw_waves(opened, waves))


@board.command("verify")
@_file
@click.option("--task", "tasks", multiple=True, metavar="ID", help="This task. Repeatable.")
@click.option("--milestone", metavar="ID", help="Its tasks, and the global commands.")
@click.option("--write", is_flag=True, help="Set `done` and the evidence, or `repair_needed`.")
@options.base
@options.accept
@options.as_json
def verify(
    file: Path, tasks: tuple[str, ...], milestone: str | None, write: bool, **given: Any
) -> int:
    """Run the commands of each task that claims `done` or `validating`."""
    from validate_plugins.claims.board.verify import verify_board

    if tasks and milestone:
        raise click.UsageError("give --task or --milestone, not both")
    # A board's commands are written to run one after another.
    request = Request(Path.cwd(), everything=True, no_stamp=True, max_parallel=1, **given)
    return verify_board(request, file, tasks, milestone, write)
