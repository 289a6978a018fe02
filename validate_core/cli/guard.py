"""`validate guard`"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from validate_core.cli import options
from validate_core.cli.output import print_json, say
from validate_core.lazy import lazy_imports
from validate_core.records.finding import Finding
from validate_core.records.run import Request

with lazy_imports():
    from validate_core import service


@click.command("guard")
@options.base
@options.accept
@options.as_json
@options.verbose
def command(as_json: bool, **given: Any) -> int:
    """Read the diff for gamed work. Runs none of the project's code."""
    findings, notes = service.guard(Request(Path.cwd(), **given))
    if as_json:
        print_json({"findings": findings, "notes": notes})
    else:
        for finding in (*findings, *notes):
            say(_describe(finding))
        say(f"{len(findings)} blocking, {len(notes)} to note")
    return 1 if findings else 0


def _describe(finding: Finding) -> str:
    lines = [*finding.citation.split("\n"), *(finding.advice or "").splitlines()]
    if finding.accepted:
        lines.append(f"accepted ({finding.accepted})")
    elif finding.blocks and finding.acceptable:
        lines.append(f"A person can allow it: validate accept {finding.fingerprint} --reason TEXT")
    label = "blocks" if finding.blocks else "note"
    body = "".join(f"\n    {line}" for line in lines)
    return f"{finding.location}: {label}: {finding.rule or finding.kind}{body}\n"
