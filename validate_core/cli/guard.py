"""`validate guard`"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from validate_core.cli import options
from validate_core.cli.output import print_json, say
from validate_core.judge.acceptances import accepted_in, waive
from validate_core.judge.guard_context import GuardContext, apply_rules, plugin_failure
from validate_core.records.finding import Finding
from validate_core.records.run import Request
from validate_core.session import Session, open_session


@click.command("guard")
@options.base
@options.accept
@options.as_json
@options.verbose
def command(as_json: bool, **given: Any) -> int:
    """Read the diff for gamed work. Runs none of the project's code."""
    with open_session(Request(Path.cwd(), no_stamp=True, **given)) as session:
        found = read_diff(session)
    findings = [finding for finding in found if finding.blocks]
    notes = [finding for finding in found if not finding.blocks]
    if as_json:
        print_json({"findings": findings, "notes": notes})
    else:
        for finding in (*findings, *notes):
            say(_describe(finding))
        say(f"{len(findings)} blocking, {len(notes)} to note")
    return 1 if findings else 0


def read_diff(session: Session) -> list[Finding]:
    context = GuardContext(session, previous=session.workspace.previous() or ())
    found = apply_rules(session.host.guard_rules, context)
    found += [plugin_failure(f"plugin `{name}`", why) for name, why in session.host.broken.items()]
    return waive(found, accepted_in(session.repository, session.request.accept))


def _describe(finding: Finding) -> str:
    lines = [*finding.citation.split("\n"), *(finding.advice or "").splitlines()]
    if finding.accepted:
        lines.append(f"accepted ({finding.accepted})")
    elif finding.blocks and finding.acceptable:
        lines.append(f"A person can allow it: validate accept {finding.fingerprint} --reason TEXT")
    label = "blocks" if finding.blocks else "note"
    body = "".join(f"\n    {line}" for line in lines)
    return f"{finding.location}: {label}: {finding.rule or finding.kind}{body}\n"
