"""`validate harness init`: writes the starter files, and adds our hooks to the agent's settings."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import Any

from validate_core.api import InputError, Repository, decode_text, read_bytes, say, write_bytes
from validate_plugins.harness.json_edit import append_to_list
from validate_plugins.harness.pre_tool_hook import EDITING_TOOLS

_STARTER = Path(__file__).with_name("starter")
_SETTINGS = ".claude/settings.json"
# Stated, since under a shorter default the hook would be ended before its own deadline.
_STOP_TIMEOUT_S = 600
# Each event, our hook for it, and the matcher. Agents that write no code can't fix a finding.
_HOOKS = (
    ("SessionStart", "context", None),
    ("UserPromptSubmit", "context", None),
    ("PreToolUse", "pre-tool", "|".join(("Bash", *EDITING_TOOLS))),
    ("Stop", "stop", None),
    ("SubagentStop", "stop", "^(?!(planner|evaluator|Explore|Plan)$).*"),
    ("TaskCompleted", "stop", None),
)


def set_up(folder: Path, hooks_only: bool) -> None:
    root = Repository.containing(folder).root
    # First, so that settings which can't be read leave everything as it was.
    _merge_hooks(root / _SETTINGS)
    if hooks_only:
        return
    for source in sorted(_STARTER.rglob("*.md")):
        name = _target_name(source.relative_to(_STARTER).as_posix())
        exists = os.path.lexists(root / name)
        if not exists:
            write_bytes(root / name, source.read_bytes())
        say(f"{'kept' if exists else 'wrote'} {name}")


def _target_name(name: str) -> str:
    """Return the path at which to install a starter file.

    They are stored under other names, or they would steer an agent that works on validate itself.
    """
    return "CLAUDE.md" if name == "map.md" else re.sub("^claude/", ".claude/", name)


def _merge_hooks(path: Path) -> None:
    content = read_bytes(path, _SETTINGS) if path.exists() else b""
    # This only refuses a file that is not text: its line ends and byte order mark must stay.
    decode_text(content, _SETTINGS)
    encoding = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}.get(content[:2], "utf-8")
    text = before = content.decode(encoding)
    if not text.strip("\ufeff \t\r\n"):
        text += "{}\n"
    present = _hooks_in(text.removeprefix("\ufeff"))
    for event, name, matcher in _HOOKS:
        if not re.search(rf"validate\S* hook {name}\b", json.dumps(present.get(event))):
            handler: dict[str, Any] = {"type": "command", "command": f"validate hook {name}"}
            if name == "stop":
                handler["timeout"] = _STOP_TIMEOUT_S
            group: dict[str, Any] = {"matcher": matcher} if matcher else {}
            group["hooks"] = [handler]
            text = append_to_list(text, ("hooks", event), group)
    if text != before:
        write_bytes(path.resolve(), text.encode(encoding))
    say(f"{'kept' if text == before else 'added the hooks to'} {_SETTINGS}")


def _hooks_in(text: str) -> dict[str, Any]:
    """Return the `hooks` object of the settings. Raise InputError if it has the wrong shape."""
    try:
        settings = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", _SETTINGS, error.lineno) from None
    except RecursionError:
        raise InputError("is nested too deeply", _SETTINGS, 1) from None
    if not isinstance(settings, dict):
        raise InputError("must hold a JSON object", _SETTINGS, 1)
    hooks = settings.get("hooks", {})
    if not isinstance(hooks, dict):
        raise _wrong_type(text, "hooks", "an object")
    for event, _, _ in _HOOKS:
        if not isinstance(hooks.get(event, []), list):
            raise _wrong_type(text, event, "a list")
    return hooks


def _wrong_type(text: str, key: str, shape: str) -> InputError:
    line = text.partition(f'"{key}"')[0].count("\n") + 1
    return InputError(f"`{key}` must be {shape}", _SETTINGS, line)
