"""`validate accept`"""

from __future__ import annotations

import datetime
from pathlib import Path

import click

from validate_core import artifacts
from validate_core.cli import options
from validate_core.cli.guard import read_diff
from validate_core.cli.output import say
from validate_core.errors import InputError
from validate_core.judge import acceptances
from validate_core.records.finding import Finding, Verdict
from validate_core.records.run import Request
from validate_core.session import Session, open_session
from validate_core.system.state import read_record


@click.command("accept")
@click.argument("fingerprint")
@click.option("--reason", required=True, metavar="TEXT", help="Why; it shows in every report.")
@options.base
def command(fingerprint: str, reason: str, base: str | None) -> None:
    """Accept one suspect change or inherited failure, or sign off one manual gate."""
    if not reason.strip():
        raise click.UsageError("--reason must say why")
    with open_session(Request(Path.cwd(), base=base, no_stamp=True)) as session:
        finding = _find(session, fingerprint.strip().lower())
        repository = session.repository
    if not finding.acceptable:
        raise InputError(
            f"this {finding.kind} finding has to be fixed: only a suspect change, an inherited "
            "failure, a change that no test ran against, or a manual gate can be accepted"
        )
    headline = finding.citation.partition("\n")[0]
    now = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
    by = repository.git.ask("config", "user.name") or "a person"
    acceptances.record(
        repository, acceptances.Acceptance(finding.fingerprint, reason.strip(), by, now, headline)
    )
    say(f"Accepted {finding.location}: {headline}\nIt holds until that content changes.")


def _find(session: Session, fingerprint: str) -> Finding:
    last = artifacts.last_verdict(session.repository)
    verdicts = [last] if last else []
    # Plugins' commands keep their verdicts in folders of their own.
    for path in sorted((session.repository.root / ".validate").glob("*/**/verdict.json")):
        verdicts.append(read_record(path, Verdict))
    for finding in (f for verdict in verdicts for f in (*verdict.findings, *verdict.notes)):
        if finding.fingerprint == fingerprint:
            return finding
    for finding in read_diff(session):
        if finding.fingerprint == fingerprint:
            return finding
    raise InputError(f"no finding of the last run or the guard has the fingerprint `{fingerprint}`")
