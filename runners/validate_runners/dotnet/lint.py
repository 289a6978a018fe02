"""The warnings of compilers and analyzers, and `dotnet format` in its verifying mode."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path

from validate_core.api import CheckError, Diagnostic, Evidence, Job, Location
from validate_runners.common.builds.proof import counted
from validate_runners.common.builds.settings import extra_arguments
from validate_runners.dotnet.msbuild import MSBuild, Target

_WOULD_CHANGE = 2
_EXAMINED = re.compile(r"Formatted \d+ of (\d+) files")
_UNLOADED = re.compile(r"Required references did not load")
#: Advisories appear with no change to the code. They are the audit's.
_ADVISORY = re.compile(r"NU190\d")


def run(job: Job) -> Evidence:
    tool = MSBuild(job)
    return _layout(tool) if job.check.options["linter"] == "format" else _warnings(tool)


def _warnings(tool: MSBuild) -> Evidence:
    found = tool.compile()
    if found.exit:
        return found
    warnings = tuple(
        each
        for each in dict.fromkeys(tool.warnings)
        if not _ADVISORY.match(each.rule) and _is_own(tool, each.place)
    )
    return found + Evidence(diagnostics=warnings, examined=counted(len(tool.own), "project"))


def _is_own(tool: MSBuild, place: Location | None) -> bool:
    owners = tool.build.owners(place.path) if place else ()
    return not owners or any(project in tool.own for project in owners)


def _layout(tool: MSBuild) -> Evidence:
    """F# has another formatter."""
    members = [project for project in tool.own if not project.file.endswith(".fsproj")]
    found: list[Diagnostic] = []
    examined = 0
    for number, target in enumerate(tool.targets(members, whole=True)):
        report = tool.job.out / f"format-{number}.json"
        examined += _verify(tool, target, report)
        found += _changes(tool.job, report)
    if members and not examined:
        raise CheckError("dotnet format examined no file", cause="code")
    return Evidence(diagnostics=tuple(dict.fromkeys(found)), examined=counted(examined, "file"))


def _verify(tool: MSBuild, target: Target, report: Path) -> int:
    """How many files it examined."""
    job = tool.job
    words = ["format", target.path, "--verify-no-changes", *extra_arguments(job.check)]
    folders = [tool.spelled(project.folder) + "/" for project in target.projects]
    is_part = len(tool.own) < len(tool.build.modules) and not any("./" in f for f in folders)
    words += ["--include", *folders] if is_part else []
    outcome = job.run([tool.dotnet, *words, "--report", report, "--verbosity", "detailed"])
    job.reproduce = tool.command(*words)
    said = list(outcome.lines())
    unloaded = next(filter(_UNLOADED.search, said), None)
    counts = [int(found[1]) for found in map(_EXAMINED.search, said) if found]
    if outcome.exit not in (0, _WOULD_CHANGE) or not (counts and report.is_file()):
        raise CheckError(f"dotnet format failed (exit {outcome.exit})\n{outcome.tail()}")
    if unloaded:
        raise CheckError(
            f"dotnet format could not load a project: {unloaded.strip()}", cause="code"
        )
    if outcome.exit and not any(True for _ in _listed(report)):
        raise CheckError(f"dotnet format would make changes, but lists none\n{outcome.tail()}")
    return counts[-1]


def _listed(report: Path) -> Iterator[tuple[str, int, str, str]]:
    for file in json.loads(report.read_bytes()):
        for change in file["FileChanges"]:
            said = change["FormatDescription"]
            yield file["FilePath"], change["LineNumber"], change["DiagnosticId"], said


def _changes(job: Job, report: Path) -> Iterator[Diagnostic]:
    """One for each line and rule: it lists every blank that it would move."""
    seen = set()
    for path, line, rule, said in _listed(report):
        place = job.places.place(Location(path, line))
        # Safe: a file with no place is generated, or is a package's.
        if place and (place, rule) not in seen:
            seen.add((place, rule))
            yield Diagnostic(rule, re.sub(rf"^\w+ {re.escape(rule)}: ", "", said), place, "warning")
