"""The event that the agent sends to a hook, and the hook's reply."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from validate_core.api import InputError, Status, say, standing, to_data

#: The agent cuts a hook's output at 10,000 characters.
MAX_TEXT_LENGTH = 9000
Reply = Mapping[str, Any]


class HookEvent(NamedTuple):
    name: str
    session_id: str
    #: The agent's working folder.
    cwd: Path
    #: A folder in the repository that the event is about.
    folder: Path
    tool: str
    tool_input: Mapping[str, Any]
    #: Why standard input could not be read.
    problem: str = ""


def read() -> HookEvent:
    """Return the event on standard input. If it can't be read, its `problem` says why."""
    try:
        payload = json.loads(b"" if sys.stdin.isatty() else sys.stdin.buffer.read())
        problem = "" if isinstance(payload, dict) else "it is not an object"
    except (ValueError, RecursionError) as error:
        problem = str(error)
    fields: dict[str, Any] = {} if problem else payload
    cwd = Path(str(fields.get("cwd") or ".")).absolute()
    tool_input = fields.get("tool_input")
    # An agent that has left the repository is still working on it.
    folders = (cwd, Path(os.environ.get("CLAUDE_PROJECT_DIR") or cwd), Path.cwd())
    return HookEvent(
        name=str(fields.get("hook_event_name") or ""),
        session_id=str(fields.get("session_id") or ""),
        cwd=cwd,
        folder=next(filter(_is_in_repository, folders), cwd),
        tool=str(fields.get("tool_name") or ""),
        tool_input=tool_input if isinstance(tool_input, dict) else {},
        problem=problem,
    )


def send(reply: Reply) -> None:
    # Written to the stream itself, which a run that was cut short may have left redirected.
    print(json.dumps(to_data(reply)), file=sys.__stdout__, flush=True)


def run_advisory_hook(respond: Callable[[HookEvent, Status], Reply | None]) -> int:
    """Read the event, send what `respond` returns, and return the exit code.

    Our own errors are exit 1: the usual 2 would block the user's prompt, or every tool.
    """
    event = read()
    try:
        if event.problem:
            raise InputError(f"expected the hook's JSON event: {event.problem}", "standard input")
        with standing(event.folder) as status:
            reply = respond(event, status)
    except Exception as error:
        # Safe: these hooks only advise. The stop hook decides, and it blocks on an error.
        say(f"validate: {str(error) or repr(error)}", err=True)
        return 1
    if reply:
        send(reply)
    return 0


def _is_in_repository(folder: Path) -> bool:
    folders = (folder, *folder.parents)
    return os.path.isdir(folder) and any(os.path.exists(parent / ".git") for parent in folders)
