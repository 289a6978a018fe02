"""`dotnet list package --vulnerable`, which exits with 0 whatever it finds."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from validate_core.api import CheckError, Diagnostic, Evidence, Fault, Job, Location, programs
from validate_runners.dotnet.msbuild import MSBuild, Target

_ARGUMENTS = ("package", "--vulnerable", "--include-transitive")
_OUTAGE = re.compile(r"Unable to load the service index|timed out|refused|\b5\d\d \(")


def run(job: Job) -> Evidence:
    msbuild = MSBuild(job)
    members = [project for project in msbuild.selected if "PackageReference" in project.settings]
    found: list[Diagnostic] = []
    sources: set[str] = set()
    for target in msbuild.targets(members, whole=True):
        # With NuGet's own audit on, a project that takes warnings as errors wouldn't restore.
        restored = msbuild.run("restore", target, ["-p:NuGetAudit=false"])
        if restored.exit:
            return restored
        report = _report(msbuild, target)
        sources.update(report["sources"])
        found += (each for project in report["projects"] for each in _advisories(job, project))
    examined = programs.plural(len(members), "project")
    evidence = Evidence(diagnostics=tuple(dict.fromkeys(found)), examined=examined)
    if members and not found and not any("api.nuget.org" in source for source in sources):
        return evidence + _without_nuget_org(job, sorted(sources))
    return evidence


def _without_nuget_org(job: Job, sources: Sequence[str]) -> Evidence:
    """Report feeds that may publish no advisories. A team on a mirror accepts this once."""
    hosts = ", ".join(filter(None, (urlsplit(source).hostname for source in sources)))
    message = (
        f"no source is nuget.org, and a feed that publishes no advisories looks clean: {hosts}"
    )
    paths = job.settings.change.paths
    is_chosen = any(posixpath.basename(path).lower() == "nuget.config" for path in paths)
    is_counted = not job.settings.wanted.isdisjoint(("vulnerabilities", "new_vulnerabilities"))
    if (is_chosen or is_counted) and not job.settings.is_copy:
        return Evidence(faults=(Fault(message, rule="feed-unknown", kind="unchecked"),))
    # Safe: these are the project's standing feeds, and no bar rests on their answer.
    return Evidence(notes=(Fault(message),))


def _report(msbuild: MSBuild, target: Target) -> Mapping[str, Any]:
    job, output = msbuild.job, msbuild.job.out / "packages.json"
    words = ["list", target.path, *_ARGUMENTS]
    command = [msbuild.dotnet, *words, "--format", "json", "--output-version", "1"]
    outcome = job.run(command, stdout=output, env={"NuGetAudit": "false"})
    job.reproduce = msbuild.command(*words)
    text = output.read_text("utf-8-sig", "replace")
    job.log(text)
    try:
        report: Mapping[str, Any] = json.loads(text[max(text.find("{"), 0) :])
    except ValueError:
        report = {}
    reported = report.get("problems") or ()
    problems = [each.get("text", "") for each in reported if each.get("level") == "error"]
    if outcome.exit or problems or not report.get("projects"):
        message = "\n".join(problems) or text.strip()[:1000] or outcome.tail()
        cause = f"the packages could not be audited (exit {outcome.exit})\n{message}"
        raise CheckError(cause, cause="service" if _OUTAGE.search(message) else "environment")
    if not any(source.startswith("http") for source in report.get("sources") or ()):
        raise CheckError("no package was audited: none of NuGet's sources can serve advisories")
    return report


def _advisories(job: Job, project: Mapping[str, Any]) -> Iterator[Diagnostic]:
    path = job.places.path(project["path"]) or project["path"]
    lines = job.settings.tree.read_source(path).lower().split("\n")
    for package, is_transitive in _packages(project):
        name, version = package["id"], package["resolvedVersion"]
        how = ", used indirectly," if is_transitive else ""
        naming = (n for n, line in enumerate(lines, 1) if f'"{name.lower()}"' in line)
        place = Location(path, next(naming, None))
        for advisory in package.get("vulnerabilities") or ():
            address, severity = advisory["advisoryurl"], advisory["severity"].lower()
            rule = address.rstrip("/").rpartition("/")[2]
            message = f"{name} {version}{how} has a flaw of {severity} severity: {address}"
            yield Diagnostic(rule, message, place, content=f"{name} {rule}")


def _packages(project: Mapping[str, Any]) -> Iterator[tuple[Mapping[str, Any], bool]]:
    """Yield each package of a project's report, and whether it is a transitive one."""
    for framework in project.get("frameworks") or ():
        for package in framework.get("topLevelPackages") or ():
            yield package, False
        for package in framework.get("transitivePackages") or ():
            yield package, True
