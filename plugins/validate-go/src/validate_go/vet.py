"""`go vet`. The host runs it at the base too, so that only new findings block."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

from validate_core.api import CheckError, Diagnostic, Evidence, Location
from validate_go.tool import GoCommand, build_faults, json_objects

_POSITION = re.compile(r"(.+?):(\d+)(?::\d+)?")


def run(go: GoCommand) -> Evidence:
    packages = go.packages()
    if isinstance(packages, Evidence):
        return packages
    outcome = go.job.run([go.program, "vet", "-json", *go.tags, *go.flags, "./..."])
    go.job.reproduce = go.reproduce("vet", "./...")
    # With -json, findings leave the exit code at 0: any other means that a package went unread.
    faults = build_faults(outcome.lines()) if outcome.exit else ()
    if outcome.exit and not faults:
        raise CheckError(f"go vet ended with exit {outcome.exit}\n{outcome.tail()}", cause="code")
    return Evidence(
        exit=outcome.exit,
        diagnostics=tuple(dict.fromkeys(_diagnostics(json_objects(outcome.lines())))),
        faults=faults,
        examined=f"{len(packages)} package{'s' * (len(packages) != 1)}",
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
