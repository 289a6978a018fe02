"""Halts for a person's approval if the plan has notes, or a tool has no `learnings` page."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from validate_core.api import Plan, fingerprint, say
from validate_plugins.garura.grounding import ToolChoice
from validate_plugins.garura.progress import CheckpointDecision
from validate_plugins.garura.settings import Switch


def questions(plan: Plan, choices: Sequence[ToolChoice]) -> list[str]:
    gaps = {choice.source: choice.tool for choice in choices if choice.source_type == "proposal"}
    proposals = (f"No learning grounds `{tool}`; proposal: {path}" for path, tool in gaps.items())
    return [*plan.notes, *proposals]


def decide(
    plan: Plan,
    choices: Sequence[ToolChoice],
    switch: Switch,
    yes: bool,
    earlier: CheckpointDecision | None,
) -> CheckpointDecision:
    """`earlier` is this round's decision from a run that was cut short."""
    asked = questions(plan, choices)
    digest = fingerprint(asked, [(c.check_id, c.command, c.install) for c in plan.checks])
    if not switch.on:
        return CheckpointDecision("skipped", f"`{switch.key}` is off", digest)
    if not asked:
        return CheckpointDecision("skipped", "the plan has no proposals and no notes", digest)
    if earlier and earlier.outcome == "approved" and earlier.plan == digest:
        return earlier
    if yes:
        return CheckpointDecision("approved", "--yes was given", digest)
    _show(choices, asked)
    if not (sys.stdin and sys.stdin.isatty()):
        reason = "there is no terminal to ask on; approve the plan with --yes"
        return CheckpointDecision("unanswered", reason, digest)
    print("Run this plan? Type yes or no: ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline().strip()
    approved = answer.lower() in ("y", "yes", "approve")
    return CheckpointDecision(
        "approved" if approved else "declined", f'the answer was "{answer}"', digest
    )


def _show(choices: Sequence[ToolChoice], asked: Sequence[str]) -> None:
    lines = ["Checkpoint: the plan"]
    for choice in choices:
        lines.append(f"  {choice.check.check_id} ({choice.tool}): {choice.check.reason}")
        lines += [f"      $ {line}" for line in (choice.check.command or "").splitlines()]
    say("\n".join([*lines, "To decide", *(f"  {question}" for question in asked)]), err=True)
