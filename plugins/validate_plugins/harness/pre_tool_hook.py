"""`validate hook pre-tool`"""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from string import Template

from validate_core.api import Status
from validate_plugins.harness import session_state
from validate_plugins.harness.event import HookEvent, Reply
from validate_plugins.harness.session_state import SessionState

EDITING_TOOLS = ("Edit", "MultiEdit", "NotebookEdit", "Write")
_RETHINK_AT = 5
_OWN_STATE_REFUSAL = (
    "Only validate writes its state and results. Fix the work, then run `validate run`."
)


def respond(event: HookEvent, status: Status) -> Reply | None:
    """With no objection there is no reply, as "allow" would skip the user's own permissions."""
    reason = None
    if event.tool == "Bash":
        reason = _refusal_of_command(str(event.tool_input.get("command") or ""), event.cwd, status)
    elif event.tool in EDITING_TOOLS:
        name = event.tool_input.get("file_path") or event.tool_input.get("notebook_path")
        reason = name and _refusal_of_edit(_resolve(event.cwd, str(name)), event, status)
    if not reason:
        return None
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


def _refusal_of_command(command: str, cwd: Path, status: Status) -> str | None:
    from validate_plugins.harness import shell_effects

    for step in shell_effects.steps(command):
        words = step.validate_arguments
        if words[:1] == ["accept"] or any(w.partition("=")[0] == "--accept" for w in words[1:]):
            return "Only a person accepts a finding. Tell the user what it is, and why you ask."
        if words[:1] == ["hook"]:
            return "The hooks are not yours to call. Use `validate run`."
        names = (_expand_variables(name, cwd, status.repository.root) for name in step.written)
        if any(status.is_ours(_resolve(cwd, name)) for name in names):
            return _OWN_STATE_REFUSAL
        if step.words[:1] == ["cd"] and step.words[1:]:
            cwd = _resolve(cwd, step.words[-1])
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
