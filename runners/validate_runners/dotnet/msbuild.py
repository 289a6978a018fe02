"""Building some projects of a solution, and reading what MSBuild's loggers wrote."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from validate_core.api import (
    CheckError,
    Diagnostic,
    Evidence,
    Fault,
    Job,
    Location,
    ProcessResult,
    folder_of,
    join_path,
)
from validate_runners.common.builds.modules import selected_modules
from validate_runners.common.builds.options import extra_arguments
from validate_runners.dotnet import projects, sdk
from validate_runners.dotnet.projects import Project

# "origin(line,column): error CODE: text [project::property=value]"
_MESSAGE = re.compile(
    r"\s*(?:\d+(?::\d+)?>)?(?P<origin>.*?)(?:\((?P<line>\d+)[\d,-]*\))? ?: (?:\w+ )?"
    r"(?P<level>error|warning) ?(?P<code>[\w-]*) ?: (?P<message>.*?)"
    r"(?: \[(?P<project>/.*?\.\w+)(?:::[^\]]*)?\])?$"
)
_FEED_DOWN = ("NU1301", "NU1900")
_ENVIRONMENT_ERRORS = ("NETSDK1045", "NETSDK1100", "NETSDK1147", "MSB3644", "MSB4236", "MSB4019")


@dataclass(frozen=True)
class Target:
    """What one call of `dotnet` is given, and the projects that it stands for."""

    path: str
    projects: tuple[Project, ...]


class MSBuild:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.build = projects.build_for(
            job.settings.tree, job.check.cwd, declared=bool(job.check.declared_at)
        )
        if not self.build.modules:
            raise CheckError(f"`{job.check.cwd}` has no .NET project", cause="code")
        self.dotnet = sdk.program(job)
        #: The projects that the check answers for.
        self.selected = [
            project
            for project in selected_modules(job, self.build)
            if not self._is_unchanged_extra(project)
        ]
        self.warnings: list[Diagnostic] = []
        self._runs = 0

    def targets(self, members: Sequence[Project], *, whole: bool = False) -> Iterator[Target]:
        """Yield the targets for `members`, through their solution: it may set the configuration."""
        for solution in sorted({project.solution for project in members if project.solution}):
            own = tuple(project for project in members if project.solution == solution)
            is_all = len(own) == sum(p.solution == solution for p in self.build.modules)
            is_only = all(project.solution in (None, solution) for project in self.build.modules)
            if whole or (is_all and is_only):
                yield Target(self.relative_path(solution), own)
            else:
                yield Target(self._filter(solution, own), own)
        for project in members:
            if not project.solution:
                yield Target(self.relative_path(project.file), (project,))

    def compile(self) -> Evidence:
        """Rebuild in full: an incremental build repeats no warning, even one that is an error."""
        referenced = {key for project in self.selected for key in project.references}
        tops = [p for p in self.selected if p.solution or p.key not in referenced] or self.selected
        found = Evidence()
        for target in self.targets(tops):
            found += self.run(
                "build", target, ["--no-incremental", *extra_arguments(self.job.check)]
            )
        return replace(found, faults=tuple(dict.fromkeys(found.faults)))

    def run(self, verb: str, target: Target, arguments: Sequence[str]) -> Evidence:
        """Run a verb that MSBuild carries out, and return its errors."""
        job = self.job
        self._runs += 1
        log = job.out / f"msbuild-{self._runs}.log"
        logger = f"-flp:LogFile={log};Verbosity=quiet;NoSummary;Encoding=UTF-8"
        words = [verb, target.path, *self._response_file(target), *arguments]
        outcome = job.run([self.dotnet, *words, "-nodeReuse:false", logger])
        job.reproduce = self.command(verb, self.stable_path(target), *arguments)
        lines = log.read_text("utf-8-sig", "replace").split("\n") if log.is_file() else []
        messages = list(parse_messages(job, lines or outcome.lines()))
        self.warnings += [each for each in messages if each.severity == "warning"]
        return error_evidence([each for each in messages if each.severity == "error"], outcome)

    def command(self, *words: str) -> str:
        """Return the command for a person to run from the repository root."""
        return self.job.from_root(shlex.join([self.dotnet, *words]))

    def stable_path(self, target: Target) -> str:
        """Return a path for `target` that still exists after the run."""
        first = target.projects[0]
        return self.relative_path(first.solution or first.file)

    def relative_path(self, path: str) -> str:
        relative = os.path.relpath(path, self.job.check.cwd)
        return f"./{relative}" if relative.startswith(("-", "@")) else relative

    def _is_unchanged_extra(self, project: Project) -> bool:
        """Return whether `project` is an unchanged sample or tool outside the solution."""
        if project.solution or project.is_test or not any(p.solution for p in self.build.modules):
            return False
        return not any(
            project in self.build.owners(path) for path in self.job.settings.change.paths
        )

    def _filter(self, solution: str, members: Sequence[Project]) -> str:
        paths = [os.path.relpath(project.file, folder_of(solution)) for project in members]
        content = {"solution": {"path": str(self.job.settings.root / solution), "projects": paths}}
        file = self.job.out / f"part-{len(list(self.job.out.glob('*.slnf')))}.slnf"
        file.write_text(json.dumps(content))
        return str(file)

    def _response_file(self, target: Target) -> list[str]:
        """Name the response file for a filter, since MSBuild only looks above the given file."""
        folder = target.projects[0].solution if target.path.endswith(".slnf") else None
        while folder and folder != ".":
            folder = folder_of(folder)
            if (path := join_path(folder, "Directory.Build.rsp")) in self.job.settings.tree:
                return [f"@{Path(self.job.settings.root, path)}"]
        return []


def parse_messages(job: Job, lines: Iterable[str]) -> Iterator[Diagnostic]:
    """Yield each error and warning once, though a project with several frameworks repeats them."""
    seen = set()
    for line in lines:
        if found := _MESSAGE.match(line.rstrip()[:4000]):
            place = job.places.place(Location(found["origin"], int(found["line"] or 0) or None))
            place = place or job.places.place(Location(found["project"] or "\0"))
            message = re.sub(r" \(https?://\S+\)$", "", found["message"].strip())
            key = (found["code"], message, place, found["line"], found["origin"])
            if key not in seen:
                seen.add(key)
                is_error = found["level"] == "error"
                yield Diagnostic(found["code"], message, place, "error" if is_error else "warning")


def error_evidence(errors: Sequence[Diagnostic], outcome: ProcessResult) -> Evidence:
    """Classify a build's errors as faults of the code, the machine or a feed that is down."""
    faults = tuple(
        Fault(": ".join(filter(None, (each.rule, each.message))), each.place, each.rule or None)
        for each in errors
    )
    if any(each.rule in _FEED_DOWN for each in errors):
        message = " ".join(each.message for each in errors)
        if re.search(r"local source|\b40[13]\b", message):
            return Evidence(outcome.exit, errors=faults[:1], cause="environment")
        return Evidence(outcome.exit, errors=faults[:1], cause="service")
    if any(each.rule in _ENVIRONMENT_ERRORS for each in errors):
        return Evidence(outcome.exit, errors=faults, cause="environment")
    if outcome.exit and not faults:
        fault = Fault(f"dotnet could not build (exit {outcome.exit})\n{outcome.tail()}")
        return Evidence(outcome.exit, errors=(fault,), cause="environment")
    return Evidence(outcome.exit, faults=faults)
