"""`validate hook context`"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from validate_core.api import Halt, InputError, Status, plain_text
from validate_plugins.harness import memory
from validate_plugins.harness.event import Event, Reply
from validate_plugins.harness.memory import Memory

_MOST_BARS = 12
_MOST_FINDINGS = 3
_LONGEST_LINE = 200


def brief(event: Event, now: Status) -> Reply:
    def at_prompt(known: Memory) -> Memory:
        head = known.prompt_head if known.block_open else now.repository.head
        known = replace(known, prompt_tree=now.tree, prompt_drift=now.drift, prompt_head=head)
        return replace(known, blocks=(), edits={})

    # A session also starts in mid-turn, after a compaction, and that must excuse nothing.
    if event.name == "UserPromptSubmit":
        memory.update(now.repository, event.session_id, at_prompt)
    lines = [
        f"validate checks this work when you stop. Branch: {now.repository.branch or 'none'}.",
        *_bars(now),
        *_verdict(now),
    ]
    text = "\n".join(plain_text(line)[:_LONGEST_LINE] for line in lines)
    output = {"hookEventName": event.name or "SessionStart", "additionalContext": text}
    return {"hookSpecificOutput": output}


def _bars(now: Status) -> Iterator[str]:
    try:
        bars = now.bars
    except (InputError, Halt) as error:
        # Safe: this is only a briefing, and the run refuses the same bars.
        yield f"The bars can't be read: {error}"
        return
    yield "Bars:" if bars else "No bars are set; every check must pass."
    yield from (f"- {bar.title}: {bar.text}" for bar in bars[:_MOST_BARS])
    if bars[_MOST_BARS:]:
        yield f"- and {len(bars) - _MOST_BARS} more: see `validate plan`"


def _verdict(now: Status) -> Iterator[str]:
    if now.last is None:
        yield "There is no verdict yet. `validate run` gives one."
        return
    stale = " (stale: the files have changed since)" if now.stale else ""
    if now.last.tree == now.tree and now.drift:
        stale = f" (stale: {now.drift} has changed since)"
    yield f"Last verdict: {now.last.verdict or 'halted'}{stale}."
    for finding in now.last.findings[:_MOST_FINDINGS]:
        headline = finding.citation.partition("\n")[0]
        yield f"- {finding.location}: {headline}"
