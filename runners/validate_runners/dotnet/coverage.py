"""Coverage from whichever collector the test projects reference."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from validate_core.api import Evidence, Fault, Job, Location
from validate_runners.dotnet.msbuild import MSBuild, Target
from validate_runners.dotnet.projects import Project

PLATFORM_ARGUMENTS = ("--coverage", "--coverage-output-format", "cobertura")


def arguments(target: Target) -> list[str]:
    """Return the collector's arguments. Microsoft's own comes with Microsoft.NET.Test.Sdk."""
    if all("coverlet.collector" in project.settings.lower() for project in target.projects):
        return ["--collect", "XPlat Code Coverage;Format=cobertura"]
    return ["--collect", "Code Coverage;Format=cobertura"]


def read(job: Job) -> Evidence:
    """Read the coverage of the repository's files, less generated code and packages."""
    reports = sorted(job.out.rglob("*.cobertura.xml"))
    if not reports:
        # Safe: with no coverage a bar on it is unmeasured, and `measure` gives an error.
        return Evidence()
    found = job.read_reports(*reports, stale={})
    files = tuple(file for file in found.coverage or () if file.path in job.settings.tree)
    return replace(found, coverage=files)


def measure(msbuild: MSBuild, tested: Sequence[Project]) -> Evidence:
    found = read(msbuild.job)
    build = msbuild.build
    files = [f for f in found.coverage or () if not any(p in tested for p in build.owners(f.path))]
    if not files:
        message = (
            "the tests gave no coverage; reference the package coverlet.collector in each "
            "test project"
        )
        fault = Fault(message, Location(tested[0].file), rule="coverage-not-measured")
        return Evidence(errors=(*found.errors, fault))
    measured = {project for file in files for project in build.owners(file.path)}
    # Safe: the host counts the changed files of such a project as uncovered. The total is that of
    # the collector, which knows only what was loaded.
    notes = (
        Fault(f"no test loads {project.file}, so its lines are not counted", Location(project.file))
        for project in msbuild.selected
        if project not in measured and project not in tested
    )
    return replace(found, coverage=tuple(files), notes=tuple(notes))
