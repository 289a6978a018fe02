"""The `command` runner: a user's shell command, and the reports that it declares."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import replace

from validate_core.api import (
    Check,
    Evidence,
    InputError,
    Job,
    MissingTool,
    PlanContext,
    Runner,
    hookimpl,
)
from validate_runners.common.patches import node_packages
from validate_runners.python import plain

_WORD = re.compile(r"[\w./+@-]+")


class CommandRunner(Runner):
    name = "command"
    reads_change = False

    def complete(self, check: Check, context: PlanContext) -> Check:
        if not check.command:
            raise InputError(f"the check `{check.check_id}` needs a `command` or a `runner`")
        return replace(check, tool=check.tool or next(iter(check.tool_bins), "command"))

    def run(self, job: Job) -> Evidence:
        return plain.run(job)

    def cache_key(self, job: Job) -> str | None:
        """With `inputs`, the programs and scripts that the command names stand for its tools."""
        if not job.check.inputs:
            return None
        words, path = plain.words(job), plain.variables(job)["PATH"]
        found = (job.which(word, search_path=path) for word in words)
        programs = [os.path.realpath(program) for program in found if program]
        stats = [(path, os.stat(path).st_size, os.stat(path).st_mtime_ns) for path in programs]
        named = (job.places.path(word) for word in words)
        scripts = [job.settings.tree.entries[path] for path in named if path]
        packages = plain.installed(job), node_packages(job.settings.origin / job.check.cwd)
        return repr((stats, scripts, packages))

    def missing_tools(self, job: Job) -> Iterable[MissingTool]:
        check, env = job.check, plain.variables(job)
        first = (check.command or "").split()[0]
        question = ["bash", "-c", f"type -- {first}"]
        is_program = _WORD.fullmatch(first) and job.ask(question, env=env).exit
        names = check.tool_bins or ((first,) if is_program else ())
        if names and not job.which(*names, search_path=env["PATH"]):
            yield MissingTool(
                " or ".join(names), check.install or f"install {names[0]} on the PATH"
            )


@hookimpl
def validate_runners() -> Iterable[Runner]:
    return [CommandRunner()]
