"""`validate hook pre-tool`"""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from string import Template

from validate_core.api import Status
from validate_plugins.harness import memory
from validate_plugins.harness.event import Event, Reply
from validate_plugins.harness.memory import Memory

EDITING_TOOLS = ("Edit", "MultiEdit", "NotebookEdit", "Write")
_RETHINK_AT = 5
_STATE = "Only validate writes its state and results. Fix the work, then run `validate run`."


def decide(event: Event, now: Status) -> Reply | None:
    """With no objection there is no reply, as "allow" would skip the user's own permissions."""
    reason = None
    if event.tool == "Bash":
        reason = _against_command(str(event.tool_input.get("command") or ""), event.cwd, now)
    elif event.tool in EDITING_TOOLS:
        name = event.tool_input.get("file_path") or event.tool_input.get("notebook_path")
        reason = name and _against_edit(_resolved(event.cwd, str(name)), event, now)
    if not reason:
        return None
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


def _against_command(command: str, cwd: Path, now: Status) -> str | None:
    from validate_plugins.harness import shell

    for step in shell.steps(command):
        words = step.validate_arguments
        if words[:1] == ["accept"] or any(w.partition("=")[0] == "--accept" for w in words[1:]):
            return "Only a person accepts a finding. Tell the user what it is, and why you ask."
        if words[:1] == ["hook"]:
            return "The hooks are not yours to call. Use `validate run`."
        names = (_expanded(name, cwd, now.repository.root) for name in step.written)
        if any(now.is_ours(_resolved(cwd, name)) for name in names):
            return _STATE
        if step.words[:1] == ["cd"] and step.words[1:]:
            cwd = _resolved(cwd, step.words[-1])
    return None


def _against_edit(path: Path, event: Event, now: Status) -> str | None:
    if now.is_ours(path):
        return _STATE
    if not path.is_relative_to(now.repository.root):
        return None
    name, last = now.repository.display(path), now.last
    passed = now.last_at if last and 0 < last.checks.total == last.checks.passed else None

    def counted(known: Memory) -> Memory:
        if passed and passed != known.passed_at:
            known = replace(known, edits={}, passed_at=passed)
        return replace(known, edits={**known.edits, name: known.edits.get(name, 0) + 1})

    if memory.update(now.repository, event.session_id, counted).edits[name] != _RETHINK_AT:
        return None
    return (
        f"This would be edit {_RETHINK_AT} of {name} with no passing check in between. Stop and "
        "rethink: run `validate run`, read what it cites, and question your approach. If the edit "
        "is still right, make it again."
    )


def _expanded(name: str, cwd: Path, root: Path) -> str:
    return Template(name).safe_substitute(PWD=cwd, CLAUDE_PROJECT_DIR=root, HOME="~")


def _resolved(cwd: Path, name: str) -> Path:
    return Path(os.path.realpath(cwd / os.path.expanduser(name)))
