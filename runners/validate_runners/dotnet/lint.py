"""The warnings of compilers and analyzers, and `dotnet format` in its verifying mode."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path

from validate_core.api import CheckError, Diagnostic, Evidence, Job, Location, programs
from validate_runners.common.builds.options import extra_arguments
from validate_runners.dotnet.msbuild import MSBuild, Target

_WOULD_CHANGE = 2
_EXAMINED = re.compile(r"Formatted \d+ of (\d+) files")
_UNLOADED = re.compile(r"Required references did not load")
#: Advisories appear with no change to the code. The audit reports them.
_ADVISORY = re.compile(r"NU190\d")


def run(job: Job) -> Evidence:
    msbuild = MSBuild(job)
    return _formatting(msbuild) if job.check.options["linter"] == "format" else _warnings(msbuild)


def _warnings(msbuild: MSBuild) -> Evidence:
    found = msbuild.compile()
    if found.exit:
        return found
    warnings = tuple(
        each
        for each in dict.fromkeys(msbuild.warnings)
        if not _ADVISORY.match(each.rule) and _is_own(msbuild, each.place)
    )
    return found + Evidence(
        diagnostics=warnings, examined=programs.plural(len(msbuild.selected), "project")
    )


def _is_own(msbuild: MSBuild, place: Location | None) -> bool:
    owners = msbuild.build.owners(place.path) if place else ()
    return not owners or any(project in msbuild.selected for project in owners)


def _formatting(msbuild: MSBuild) -> Evidence:
    """Run `dotnet format` on all but the F# projects, which have another formatter."""
    members = [project for project in msbuild.selected if not project.file.endswith(".fsproj")]
    found: list[Diagnostic] = []
    examined = 0
    for number, target in enumerate(msbuild.targets(members, whole=True)):
        report = msbuild.job.out / f"format-{number}.json"
        examined += _verify(msbuild, target, report)
        found += _diagnostics(msbuild.job, report)
    if members and not examined:
        raise CheckError("dotnet format examined no file", cause="code")
    return Evidence(
        diagnostics=tuple(dict.fromkeys(found)), examined=programs.plural(examined, "file")
    )


def _verify(msbuild: MSBuild, target: Target, report: Path) -> int:
    """Run `dotnet format` on `target`, and return how many files it examined."""
    job = msbuild.job
    words = ["format", target.path, "--verify-no-changes", *extra_arguments(job.check)]
    folders = [msbuild.relative_path(project.folder) + "/" for project in target.projects]
    is_part = len(msbuild.selected) < len(msbuild.build.modules)
    if is_part and not any("./" in folder for folder in folders):
        words += ["--include", *folders]
    outcome = job.run([msbuild.dotnet, *words, "--report", report, "--verbosity", "detailed"])
    job.reproduce = msbuild.command(*words)
    lines = list(outcome.lines())
    unloaded = next(filter(_UNLOADED.search, lines), None)
    counts = [int(found[1]) for found in map(_EXAMINED.search, lines) if found]
    if outcome.exit not in (0, _WOULD_CHANGE) or not (counts and report.is_file()):
        raise CheckError(f"dotnet format failed (exit {outcome.exit})\n{outcome.tail()}")
    if unloaded:
        raise CheckError(
            f"dotnet format could not load a project: {unloaded.strip()}", cause="code"
        )
    if outcome.exit and not list(_reported_changes(report)):
        raise CheckError(f"dotnet format would make changes, but lists none\n{outcome.tail()}")
    return counts[-1]


def _reported_changes(report: Path) -> Iterator[tuple[str, int, str, str]]:
    for file in json.loads(report.read_bytes()):
        for change in file["FileChanges"]:
            description = change["FormatDescription"]
            yield file["FilePath"], change["LineNumber"], change["DiagnosticId"], description


def _diagnostics(job: Job, report: Path) -> Iterator[Diagnostic]:
    """Yield one diagnostic for each line and rule, though the report lists every blank."""
    seen = set()
    for path, line, rule, description in _reported_changes(report):
        place = job.places.place(Location(path, line))
        # Safe: a file with no place is generated, or is a package's.
        if place and (place, rule) not in seen:
            seen.add((place, rule))
            yield Diagnostic(
                rule, re.sub(rf"^\w+ {re.escape(rule)}: ", "", description), place, "warning"
            )
