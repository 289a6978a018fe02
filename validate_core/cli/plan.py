"""`validate plan`"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from validate_core.change.diff import Change
from validate_core.cli import options
from validate_core.cli.output import print_json, say
from validate_core.judge.accounting import unaccounted
from validate_core.plan.planner import make_plan
from validate_core.records.codec import to_data
from validate_core.records.run import Plan, Request
from validate_core.session import open_session


@click.command("plan")
@options.base
@options.epic
@options.no_epic
@options.manifest
@options.everything
@options.as_json
@options.verbose
def command(as_json: bool, **given: Any) -> None:
    """Show the checks, why each was chosen, and how each bar was understood. Runs none."""
    with open_session(Request(Path.cwd(), no_stamp=True, **given)) as session:
        plan = make_plan(session)
        plan = replace(plan, findings=(*plan.findings, *unaccounted(session, plan, ())))
        if as_json:
            bars = [{"id": binding.bar.id, **to_data(binding)} for binding in plan.bars]
            print_json({**to_data(plan), "bars": bars})
        else:
            say("\n".join(_describe(plan, session.change)))


def _describe(plan: Plan, change: Change) -> Iterator[str]:
    count = len(change.files)
    files = f"{count} file{'s' * (count != 1)}"
    if change.base:
        yield f"{files} changed against {change.base_ref} (merge base {change.base:.10})"
    else:
        yield f"{files}, and no commit to compare with"
    yield "\nChecks"
    for check in plan.checks:
        folder = "" if check.cwd == "." else f", in {check.cwd}"
        yield f"  {check.check_id} ({check.tool or check.runner}, {check.check_class}{folder})"
        yield f"      {check.reason}"
        if check.command:
            yield "      $ " + check.command.replace("\n", "\n        ")
        if check.needs:
            yield f"      after {', '.join(check.needs)}"
    if plan.left_out:
        yield "\nLeft out"
        yield from (f"  {left.check_id}: {left.reason}" for left in plan.left_out)
    yield "\nBars" if plan.bars else "\nNo bars: there is no quality.md or measure.md."
    for binding in plan.bars:
        yield f"  {binding.bar.title}: {binding.bar.text} ({binding.bar.location})"
        yield f"      {binding.explanation}"
    if notes := [*plan.notes, *(f"{f.location}: {f.citation}" for f in plan.findings)]:
        yield "\nNotes"
        yield from (f"  {note}" for note in notes)
