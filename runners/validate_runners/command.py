"""The `command` runner: a user's shell command, and the reports that it declares."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from validate_core.api import (
    Check,
    Evidence,
    InputError,
    Job,
    MissingTool,
    PlanContext,
    Runner,
    hookimpl,
    project_environments,
)
from validate_runners.common.commands import WORD, words_of

#: The scanners that come with validate, each with the programs that it is made of.
_BUNDLED = {"ruff": ("ruff",), "semgrep": ("semgrep", "pysemgrep"), "pip-audit": ("pip-audit",)}
_USES_CHANGE = re.compile(r"VALIDATE_(BASE|CHANGED)\b")


class CommandRunner(Runner):
    name = "command"
    reads_change = False

    def complete(self, check: Check, context: PlanContext) -> Check:
        if not check.command:
            raise InputError(f"the check `{check.check_id}` needs a `command` or a `runner`")
        return replace(check, tool=check.tool or next(iter(check.tool_bins), "command"))

    def run(self, job: Job) -> Evidence:
        environments = project_environments(job, job.check.cwd)
        variables = _variables(job)
        with contextlib.ExitStack() as stack:
            for environment in environments:
                variables.update(stack.enter_context(environment.around_command()))
            evidence = job.run_declared(env=variables)
        for environment in environments:
            evidence = environment.after_command(evidence)
        return evidence

    def cache_key(self, job: Job) -> str | None:
        """With `inputs`, return the state of the programs and scripts that the command names."""
        if not job.check.inputs:
            return None
        search_path = _variables(job)["PATH"]
        programs, scripts, texts = [], [], [job.check.command or ""]
        for word in words_of(job.check):
            if program := job.which(word, search_path=search_path):
                stat = os.stat(program)
                programs.append((os.path.realpath(program), stat.st_size, stat.st_mtime_ns))
            if path := job.places.path(word):
                scripts.append(job.settings.tree.entries[path])
                texts.append(job.settings.tree.read_source(path))
        runners = job.settings.tree.named("*akefile", "[jJ]ustfile", "package.json", "*.sh")
        if any(map(_USES_CHANGE.search, (*texts, *map(job.settings.tree.read_source, runners)))):
            change = job.settings.change
            scripts += [change.base or "", *sorted(change.paths)]
        packages = [each.fingerprint() for each in project_environments(job, job.check.cwd)]
        return repr((programs, scripts, packages))

    def missing_tools(self, job: Job) -> Iterable[MissingTool]:
        check, variables = job.check, _variables(job)
        first = (check.command or "").split()[0]
        lookup = ["bash", "-c", f"type -- {first}"]
        is_unknown = re.fullmatch(WORD, first) and job.ask(lookup, env=variables).exit
        names = check.tool_bins or ((first,) if is_unknown else ())
        if names and not job.which(*names, search_path=variables["PATH"]):
            hint = check.install or check.install_hint or f"install {names[0]} on the PATH"
            yield MissingTool(" or ".join(names), hint)


def _variables(job: Job) -> dict[str, str | None]:
    """Put the project's programs first on the PATH, and the bundled scanners that it lacks last."""
    variables: dict[str, str | None] = {"PATH": job.env.get("PATH", os.defpath)}
    for environment in reversed(project_environments(job, job.check.cwd)):
        variables.update(environment.command_variables(variables["PATH"] or ""))
    path = variables["PATH"] or ""
    named = (word for word in words_of(job.check) if word in _BUNDLED)
    if missing := [name for name in named if not job.which(name, search_path=path)]:
        variables["PATH"] = os.pathsep.join([path, str(_link_bundled(job, missing))])
    return variables


def _link_bundled(job: Job, scanners: list[str]) -> Path:
    """Return a folder of links to the scanners, whose own folder also holds our interpreter."""
    folder = job.out.with_name("scanners")
    folder.mkdir(parents=True, exist_ok=True)
    for scanner in scanners:
        for name in _BUNDLED[scanner]:
            if (program := job.which(name, bundled=True)) and not (folder / name).exists():
                (folder / name).symlink_to(program)
    return folder


@hookimpl
def validate_runners() -> Iterable[Runner]:
    return [CommandRunner()]
