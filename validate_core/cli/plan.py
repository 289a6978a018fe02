"""`validate plan`"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from validate_core.cli import options
from validate_core.cli.output import print_json, say
from validate_core.lazy import lazy_imports
from validate_core.records.codec import to_data
from validate_core.records.run import Request

with lazy_imports():
    from validate_core import service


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
    report = service.plan(Request(Path.cwd(), **given))
    if as_json:
        bars = [{"id": binding.bar.id, **to_data(binding)} for binding in report.plan.bars]
        print_json({**to_data(report.plan), "bars": bars})
    else:
        say("\n".join(_describe(report)))


def _describe(report: service.PlanReport) -> Iterator[str]:
    plan, count = report.plan, len(report.changed_files)
    files = f"{count} file{'s' * (count != 1)}"
    if report.base:
        yield f"{files} changed against {report.base_ref} (merge base {report.base:.10})"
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
    if plan.not_run:
        yield "\nThe project's own checks that are not run"
        for each in plan.not_run:
            yield f"  {each.command} ({each.location})"
            yield f"      {each.reason}"
    yield "\nBars" if plan.bars else "\nNo bars: there is no quality.md or measure.md."
    for binding in plan.bars:
        row = ": ".join(dict.fromkeys((binding.bar.title, binding.bar.text)))
        yield f"  {row} ({binding.bar.location})"
        yield f"      {binding.explanation}"
        if binding.suggestions:
            yield "      if one of these shows it, paste it in place of the bar's line:"
            yield from (f"        {row}" for row in binding.suggestions)
    listed = {each.location for each in plan.not_run}
    findings = (f for f in plan.findings if f.blocks or f.location not in listed)
    if notes := [*plan.notes, *(f"{f.location}: {f.citation}" for f in findings)]:
        yield "\nNotes"
        yield from (f"  {note}" for note in notes)
