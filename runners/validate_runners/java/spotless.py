"""Spotless under Maven or Gradle, and the other formatters that are Maven's plugins.

Its check prints only the start of a diff, so it formats a scratch copy, and the files are compared.
"""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from validate_core.api import Diagnostic, Evidence, Fault, Job, Location, ProcessResult
from validate_runners.common.builds.options import extra_arguments
from validate_runners.common.tool_engine import hunks
from validate_runners.java import failures, poms, toolchain

_NAME = "spotless"
_FIXED_ARGUMENTS = {
    "maven": ("--batch-mode", "--fail-at-end", "-Dstyle.color=never"),
    "gradle": ("--no-daemon", "--continue", "--console=plain"),
}
#: A file that a step refuses, as the versions since 2025 and those before report it.
_REFUSALS = (
    re.compile(r"(?P<path>\S+\.\w+):(?:L(?P<line>\d+)\S*|LINE_UNDEFINED) (?P<message>.*)"),
    re.compile(
        r"Step '.*' found problem in '(?P<path>.+)':\n"
        r"(?:(?:.*\n){0,200}?.*?\b(?P<line>\d+):\d+: error: )?(?P<message>.*)"
    ),
)
_CAUSE = re.compile(r"(?:\[ERROR\] |\* What went wrong:\n)(.*(?:\n(?!\* Try|\[).+)*)")


def run(job: Job) -> Evidence:
    tool = job.check.options["tool"]
    goals, extra = _maven_goals if tool == "maven" else _gradle_tasks, extra_arguments(job.check)
    program, copy = toolchain.program(job), _copy(job)
    other = job.check.options.get("goals", "").split()
    words = [*program, *(other or goals(job, "apply")), *extra, *_FIXED_ARGUMENTS[tool]]
    outcome = job.run(words, cwd=copy / job.check.cwd)
    job.command = shlex.join([*program, *(other or goals(job, "check")), *extra])
    job.reproduce = job.from_root(job.command)
    refused = list(dict.fromkeys(_refused(job, outcome))) if outcome.exit else []
    if outcome.exit and not refused:
        cause = _CAUSE.search("\n".join(outcome.lines()))
        return failures.failure(cause[1], None) if cause else failures.never_started(outcome)
    paths = job.settings.tree.under(job.check.cwd)
    found = tuple(each for path in paths for each in _changes(job, copy, path))
    return Evidence(outcome.exit, diagnostics=found, faults=tuple(refused))


def _copy(job: Job) -> Path:
    """Return a clean copy. In the guard's runs, it also has the edits that the guard made."""
    run, copy = job.settings, job.clean_copy()
    for path in run.change.paths if run.is_copy else ():
        if _are_plain_files(run.root / path, copy / path):
            (copy / path).write_bytes((run.root / path).read_bytes())
    return copy


def _gradle_tasks(job: Job, action: str) -> list[str]:
    return [_NAME + action.title()]


def _maven_goals(job: Job, action: str) -> list[str]:
    """Return the goals for the modules that set it up. An execution may hold its settings."""
    build, plugin = poms.build_at(job.settings.tree, job.check.cwd), poms.PLUGINS[_NAME]
    modules = [pom for pom in build.modules if _NAME in pom.linters and not pom.optional]
    names = (
        n for pom in modules for goal in ("check", "apply") for n in pom.executions(plugin, goal)
    )
    goal = f"com.diffplug.spotless:{plugin}:{action}"
    goals = [f"{goal}@{name}" for name in dict.fromkeys(names)] or [goal]
    if len(modules) in (0, sum(not pom.optional for pom in build.modules)):
        return goals
    folders = (os.path.relpath(pom.folder, build.folder) for pom in modules)
    return [*goals, "--projects", ",".join(folders)]


def _refused(job: Job, outcome: ProcessResult) -> Iterator[Fault]:
    """It may stop at such a file and leave the others unread, so an old one blocks too."""
    log = "\n".join(line[:2000] for line in outcome.lines())
    for match in (match for pattern in _REFUSALS for match in pattern.finditer(log)):
        if path := job.places.path(match["path"]):
            place = Location(path, int(match["line"] or 0) or None)
            yield Fault(f"{_NAME} can't format it: {match['message']}", place, rule="syntax")


def _changes(job: Job, copy: Path, path: str) -> list[Diagnostic]:
    files = job.settings.root / path, copy / path
    if not _are_plain_files(*files):
        return []
    before, after = (file.read_bytes() for file in files)
    return hunks.findings_in_file(job.check.tool, path, before, after) if before != after else []


def _are_plain_files(*files: Path) -> bool:
    return all(file.is_file() and not file.is_symlink() for file in files)
