"""`validate doctor`"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from validate_core.cli import options
from validate_core.cli.output import print_json, say
from validate_core.errors import CheckError
from validate_core.execute.context import RunContext
from validate_core.host.interfaces import MissingTool
from validate_core.host.registry import PLUGIN_FAULTS, describe_fault
from validate_core.plan.planner import make_plan
from validate_core.records.check import Check
from validate_core.records.run import Request
from validate_core.session import open_session


@dataclass(frozen=True)
class Need:
    check_id: str
    tool: str
    missing: tuple[MissingTool, ...]


@click.command("doctor")
@options.base
@options.epic
@options.no_epic
@options.manifest
@options.as_json
def command(as_json: bool, **given: Any) -> int:
    """List the tools that the plan needs, and how to get those that are missing."""
    with open_session(Request(Path.cwd(), no_stamp=True, everything=True, **given)) as session:
        context = RunContext(session, make_plan(session))
        needs = [
            Need(c.check_id, c.tool or c.runner, _lacks(c, context)) for c in context.plan.checks
        ]
    ready = not any(need.missing for need in needs)
    if as_json:
        print_json({"ok": ready, "checks": needs})
    else:
        say(_describe(needs, ready))
    return 0 if ready else 1


def _lacks(check: Check, context: RunContext) -> tuple[MissingTool, ...]:
    runner = context.session.host.runners.get(check.runner)
    if runner is None:
        return (MissingTool(check.tool or check.runner, f"mend or uninstall it: {check.reason}"),)
    try:
        job = context.job(check, context.settings, context.session.temp_dir / "doctor.log")
        return tuple(runner.missing_tools(job))
    except PLUGIN_FAULTS as error:
        why = str(error) if isinstance(error, CheckError) else describe_fault(error)
        return (MissingTool(check.tool or check.runner, why),)


def _describe(needs: Sequence[Need], ready: bool) -> str:
    lines = []
    for need in needs:
        lines.append(f"{'MISSING' if need.missing else 'ok':8}{need.check_id} ({need.tool})")
        lines += [f"{'':10}{tool.name}: {tool.install}" for tool in need.missing]
    lacking = sum(bool(need.missing) for need in needs)
    last = "Nothing is missing." if ready else f"{lacking} of {len(needs)} checks can't run yet."
    return "\n".join([*lines, last])
