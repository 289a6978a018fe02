"""Runs a bar's own command in a scratch copy, where it also fails by rewriting a file."""

from __future__ import annotations

import itertools
import os
import re
import shlex
from collections.abc import Iterable
from dataclasses import replace

from validate_core.api import (
    CheckError,
    Evidence,
    Fault,
    Job,
    Tool,
    installed_tools,
    project_environments,
    project_variables,
    shell,
)
from validate_runners.common import exit_code
from validate_runners.common.tool_engine import installer
from validate_runners.project import rewrites, searches, timing

_USAGE = re.compile(
    r"(usage|options):|.*(missing required argument|arguments? (is|are) required)", re.IGNORECASE
)
#: One at its place in a file, a site builder's, or a count. A bare "warning:" is a launcher's.
_WARNING = re.compile(
    r"(?i:\d\)?:? +warning\b[ \w]*:|^ *\d+:\d+ +warning\b"
    r"|(?<![\w.=-])[1-9]\d* warnings?\b)"
    r"|^\[WARNING\] \S+:\[\d|^WARNING +- |^w: "
)
_MAX_WARNINGS = 20
_MAX_REWRITES = 50
#: The programs that a bundled one starts from beside itself.
_HELPERS = {"semgrep": ("pysemgrep",)}


def run(job: Job) -> Evidence:
    """The row asks that it succeeds, so a failure at the base is no excuse."""
    found = _run(job)
    faults = tuple(Fault(each.message, each.place, each.rule) for each in found.diagnostics or ())
    return replace(found, diagnostics=None, faults=(*faults, *found.faults))


def _run(job: Job) -> Evidence:
    command, env = _prepare(job)
    if job.check.options["as_written"] == "silent":
        return searches.run(job, command, env)
    measures: dict[str, float] = {}
    if set(job.check.provides) & set(timing.MEASURES):
        ended, measures = timing.run(job, command, env)
        job.reproduce = job.from_root(command)
    else:
        ended = job.run(command, env=env)
    # A row may leave out the arguments that its team takes for granted.
    is_idle = len(command.split()) == 1 or ended.exit
    if is_idle and any(map(_USAGE.match, itertools.islice(ended.lines(), 10))):
        raise CheckError(f"`{command}` only printed its usage; write it in full", cause="code")
    found = exit_code.evidence_of(job, ended, job.check.command or "", exit_code.origin_of(job))
    expected = job.check.options.get("prints")
    if expected and not ended.exit and not any(expected in line for line in ended.lines()):
        message = f"`{job.check.command}` did not print `{expected}`\n{ended.tail()}"
        found += Evidence(faults=(Fault(message, exit_code.origin_of(job)),))
    if job.check.options.get("warnings") and not ended.exit:
        found += _warnings(job, ended.lines())
    rewritten = tuple(rewrites.findings(job, "rewrites", f"`{job.check.command}`"))
    if rewritten:
        diagnostics = (*rewritten[:_MAX_REWRITES], *(found.diagnostics or ()))
        found = replace(found, exit=found.exit or 1, diagnostics=diagnostics)
    for environment in project_environments(job, job.check.cwd):
        found = environment.after_command(found)
    return found + Evidence(measures=measures)


def _warnings(job: Job, printed: Iterable[str]) -> Evidence:
    lines = list(itertools.islice(dict.fromkeys(filter(_WARNING.search, printed)), _MAX_WARNINGS))
    if not lines:
        return Evidence()
    message = "\n".join((f"`{job.check.command}` warns: {lines[0].strip()}", *lines[1:]))
    failure = exit_code.failure(job, job.check.tool, message, lines, exit_code.origin_of(job))
    return Evidence(exit=1, diagnostics=(failure,))


def _prepare(job: Job) -> tuple[str, dict[str, str | None]]:
    """Move to a scratch copy, and return the command to start there, with its variables."""
    job.move_to_copy()
    check, names = job.check, shlex.split(job.check.options.get("tools", ""))
    env = project_variables(job, check.cwd)
    for environment in reversed(project_environments(job, check.cwd)):
        env.update(environment.command_variables(env["PATH"] or ""))
    for name in names:
        _supply(job, name, env)
    # A row that names tox or nox is about each of their interpreters.
    env["TOX_SKIP_MISSING_INTERPRETERS"] = "false"
    command = check.command or ""
    if "nox" in names and "missing-interpreters" not in command:
        command = re.sub(r"(?<!\S)nox(?!\S)", "nox --error-on-missing-interpreters", command)
    # Each command of a list or a loop must succeed, and not only the last.
    is_list = any(each.after == ";" for each in shell.parse(command).commands)
    return f"set -e; {command}" if is_list and "$?" not in command else command, env


def _supply(job: Job, name: str, env: dict[str, str | None]) -> None:
    """Put a tool that the project lacks last on the PATH, from our own or from our cache."""
    known = installed_tools().get(name)
    tool = known if known and known.package else Tool(name, package=f"pypi:{name}")
    program = tool.command[0] if tool.command else name
    if tool.runner == "node" or job.which(program, search_path=env["PATH"]):
        return
    bundled = job.which(program, bundled=True)
    installation = installer.installation_for(job, tool, bundled)
    env |= installer.variables(job, installation)
    home = installation.make(job) if installation else os.path.dirname(bundled or "")
    # Links, since those folders also hold an interpreter that is not the project's.
    folder = job.out.with_name(f"supplied-{name}")
    folder.mkdir(exist_ok=True)
    for each in (program, *_HELPERS.get(name, ())):
        (folder / each).unlink(missing_ok=True)
        (folder / each).symlink_to(os.path.join(home, each))
    env["PATH"] = os.pathsep.join([env["PATH"] or "", str(folder)])
