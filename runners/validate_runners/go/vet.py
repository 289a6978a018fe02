"""`go vet`. The host runs it at the base too, so that only new findings block."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

from validate_core.api import CheckError, Diagnostic, Evidence, Job, Location, programs
from validate_runners.go.toolchain import GoCommand, build_faults, json_objects

_POSITION = re.compile(r"(.+?):(\d+)(?::\d+)?")


def run(job: Job) -> Evidence:
    go = GoCommand(job)
    packages = go.packages()
    if isinstance(packages, Evidence):
        return packages
    words = (*go.arguments.flags, *go.arguments.packages)
    outcome = go.run("vet", "-json", *words)
    job.reproduce = go.reproduce("vet", *words)
    # With -json, findings leave the exit code at 0. Any other means that a package went unread.
    faults = build_faults(outcome.lines()) if outcome.exit else ()
    if outcome.exit and not faults:
        raise CheckError(f"go vet ended with exit {outcome.exit}\n{outcome.tail()}", cause="code")
    return Evidence(
        exit=outcome.exit,
        diagnostics=tuple(dict.fromkeys(_diagnostics(json_objects(outcome.lines())))),
        faults=faults,
        examined=programs.plural(len(packages), "package"),
    )


def _diagnostics(reports: Iterable[dict[str, Any]]) -> Iterator[Diagnostic]:
    for analyzers in (analyzers for report in reports for analyzers in report.values()):
        for analyzer, found in analyzers.items():
            if isinstance(found, dict):
                raise CheckError(f"the analyzer {analyzer} failed: {found.get('error')}")
            for each in found:
                position = _POSITION.fullmatch(each["posn"])
                place = Location(position[1], int(position[2])) if position else None
                yield Diagnostic(analyzer, each["message"], place)
