"""What stands for a command that a bar names."""

from __future__ import annotations

from collections.abc import Sequence

from validate_core.api import Check, Mention, PlanContext, Resolution, shell
from validate_runners.common.tool_engine import planning


def resolve(mention: Mention, context: PlanContext, planned: Sequence[Check]) -> Resolution | None:
    if mention.kind != "command" or not is_command(mention, context):
        return None
    return Resolution((Check("", "project", command=mention.text, origin=mention.location),))


def is_command(mention: Mention, context: PlanContext) -> bool:
    """Return whether a code span is something to run, and not a name or a setting."""
    first = next(iter(shell.parse(mention.text).commands), None)
    has_program = first and first.words and planning.has_program(context, ".", first.words[0])
    return bool(mention.says_run or has_program)
