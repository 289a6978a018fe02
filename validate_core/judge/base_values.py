"""Runs at the base the checks of each bar that compares with it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from validate_core.change.diff import Change
from validate_core.change.tree import join_path
from validate_core.execute.context import RunContext
from validate_core.execute.scratch import ScratchRunner
from validate_core.host.analyses import without_analyses
from validate_core.records.check import Check
from validate_core.records.result import Result


def results_at_base(
    context: RunContext, scratch: ScratchRunner, results: Sequence[Result]
) -> Sequence[Result]:
    """Return the base's results. One that is missing leaves its bar unmeasured."""
    bindings, change = [b for b in context.plan.bars if b.needs_base], context.session.change
    if not bindings or change.base is None or context.stopped_early(results):
        return ()
    if not change.files:
        return results
    asked = {name for binding in bindings for name in binding.checks}
    # A metric goes by its name, which any declared command may report.
    is_open = any(not binding.checks for binding in bindings)
    answered = {result.check_id for result in results if result.status != "error"}
    return [
        scratch.run(check, at="base", files=_new_scripts(check, change), whole=True, coverage=True)
        for check in without_analyses(context.plan.checks)
        if check.check_id in answered
        if check.check_id in asked or (is_open and check.declared_at and check.command)
    ]


def _new_scripts(check: Check, change: Change) -> dict[str, bytes | None]:
    """Return the files that its command names and the base lacks, such as a new benchmark."""
    if check.check_class != "gate":
        return {}
    paths = (join_path(check.cwd, word) for word in re.findall(r"[\w./+@-]+", check.command or ""))
    new = (path for path in paths if path in change.tree and path not in change.base_tree)
    return {path: change.tree.read_bytes(path) for path in new}
