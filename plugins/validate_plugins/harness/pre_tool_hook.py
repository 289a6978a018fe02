"""`validate hook pre-tool`: denies what only a person may do, and edits that go in circles."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from string import Template

from validate_core.api import Status, lazy_imports
from validate_plugins.harness import session_state
from validate_plugins.harness.event import HookEvent, Reply
from validate_plugins.harness.session_state import SessionState

with lazy_imports():
    from validate_plugins.harness import shell_effects

EDITING_TOOLS = ("Edit", "MultiEdit", "NotebookEdit", "Write")
_RETHINK_AT = 5
_OWN_STATE_REFUSAL = (
    "Only validate writes its state and results. Fix the work, then run `validate run`."
)


def respond(event: HookEvent, status: Status) -> Reply | None:
    """Return a denial, or None: a reply of "allow" would skip the user's own permissions."""
    reason = None
    if event.tool == "Bash":
        reason = _refusal_of_command(str(event.tool_input.get("command") or ""), event.cwd, status)
    elif event.tool in EDITING_TOOLS:
        name = event.tool_input.get("file_path") or event.tool_input.get("notebook_path")
        if name:
            reason = _refusal_of_edit(_resolve(event.cwd, str(name)), event, status)
    if not reason:
        return None
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


def _refusal_of_command(text: str, cwd: Path, status: Status) -> str | None:
    for command in shell_effects.commands_in(text):
        arguments = shell_effects.validate_arguments(command)
        options = [word.partition("=")[0] for word in arguments[1:]]
        if arguments[:1] == ["accept"] or "--accept" in options:
            return "Only a person accepts a finding. Tell the user what it is, and why you ask."
        if arguments[:1] == ["hook"]:
            return "The hooks are not yours to call. Use `validate run`."
        for name in shell_effects.written_paths(command):
            path = _resolve(cwd, _expand_variables(name, cwd, status.repository.root))
            if status.is_ours(path):
                return _OWN_STATE_REFUSAL
        if command.program == "cd" and len(command.words) > 1:
            cwd = _resolve(cwd, command.words[-1])
    return None


def _refusal_of_edit(path: Path, event: HookEvent, status: Status) -> str | None:
    if status.is_ours(path):
        return _OWN_STATE_REFUSAL
    if not path.is_relative_to(status.repository.root):
        return None
    name, last = status.repository.display(path), status.last
    passed = status.last_at if last and 0 < last.checks.total == last.checks.passed else None

    def count_edit(state: SessionState) -> SessionState:
        if passed and passed != state.passed_at:
            state = replace(state, edits={}, passed_at=passed)
        return replace(state, edits={**state.edits, name: state.edits.get(name, 0) + 1})

    if (
        session_state.update(status.repository, event.session_id, count_edit).edits[name]
        != _RETHINK_AT
    ):
        return None
    return (
        f"This would be edit {_RETHINK_AT} of {name} with no passing check in between. Stop and "
        "rethink: run `validate run`, read what it cites, and question your approach. If the edit "
        "is still right, make it again."
    )


def _expand_variables(name: str, cwd: Path, root: Path) -> str:
    return Template(name).safe_substitute(PWD=cwd, CLAUDE_PROJECT_DIR=root, HOME="~")


def _resolve(cwd: Path, name: str) -> Path:
    return Path(os.path.realpath(cwd / os.path.expanduser(name)))
