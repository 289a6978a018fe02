"""`validate hook context`: tells the agent the branch, the bars and the last verdict."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from validate_core.api import Halt, InputError, Status, plain_text
from validate_plugins.harness import session_state
from validate_plugins.harness.event import HookEvent, Reply
from validate_plugins.harness.session_state import SessionState

_MAX_BARS = 12
_MAX_FINDINGS = 3
_MAX_LINE_LENGTH = 200


def respond(event: HookEvent, status: Status) -> Reply:
    """Return the reply with the context. At a prompt, also record the state of the files."""

    def at_prompt(state: SessionState) -> SessionState:
        head = state.prompt_head if state.block_open else status.repository.head
        state = replace(state, prompt_tree=status.tree, prompt_drift=status.drift, prompt_head=head)
        return replace(state, blocks=(), edits={})

    # A session also starts in mid-turn, after a compaction, and that must excuse nothing.
    if event.name == "UserPromptSubmit":
        session_state.update(status.repository, event.session_id, at_prompt)
    lines = [
        f"validate checks this work when you stop. Branch: {status.repository.branch or 'none'}.",
        *_bar_lines(status),
        *_verdict_lines(status),
    ]
    text = "\n".join(plain_text(line)[:_MAX_LINE_LENGTH] for line in lines)
    output = {"hookEventName": event.name or "SessionStart", "additionalContext": text}
    return {"hookSpecificOutput": output}


def _bar_lines(status: Status) -> Iterator[str]:
    try:
        bars = status.bars
    except (InputError, Halt) as error:
        # Safe: this hook only informs, and the run refuses the same bars.
        yield f"The bars can't be read: {error}"
        return
    yield "Bars:" if bars else "No bars are set; every check must pass."
    yield from (f"- {bar.title}: {bar.text}" for bar in bars[:_MAX_BARS])
    if bars[_MAX_BARS:]:
        yield f"- and {len(bars) - _MAX_BARS} more: see `validate plan`"


def _verdict_lines(status: Status) -> Iterator[str]:
    if status.last is None:
        yield "There is no verdict yet. `validate run` gives one."
        return
    stale = " (stale: the files have changed since)" if status.stale else ""
    if status.last.tree == status.tree and status.drift:
        stale = f" (stale: {status.drift} has changed since)"
    yield f"Last verdict: {status.last.verdict or 'halted'}{stale}."
    for finding in status.last.findings[:_MAX_FINDINGS]:
        headline = finding.citation.partition("\n")[0]
        yield f"- {finding.location}: {headline}"
