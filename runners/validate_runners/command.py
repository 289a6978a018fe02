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
    Runner,
    Survey,
    hookimpl,
)

_WORD = re.compile(r"[\w./+@-]+")


class CommandRunner(Runner):
    name = "command"
    reads_change = False

    def complete(self, check: Check, survey: Survey) -> Check:
        if not check.command:
            raise InputError(f"the check `{check.check_id}` needs a `command` or a `runner`")
        return replace(check, tool=check.tool or next(iter(check.tool_bins), "command"))

    def run(self, job: Job) -> Evidence:
        return job.run_declared()

    def cache_key(self, job: Job) -> str | None:
        """With `inputs`, the programs and scripts that the command names stand for its tools."""
        if not job.check.inputs:
            return None
        words = dict.fromkeys([*_WORD.findall(job.check.command or ""), *job.check.tool_bins])
        programs = filter(None, map(job.which, words))
        stats = [(path, os.stat(path).st_size, os.stat(path).st_mtime_ns) for path in programs]
        named = (job.places.path(word) for word in words)
        return repr((stats, [job.site.tree.entries[path] for path in named if path]))

    def missing_tools(self, job: Job) -> Iterable[MissingTool]:
        check = job.check
        first = (check.command or "").split()[0]
        is_program = _WORD.fullmatch(first) and job.ask(["bash", "-c", f"type -- {first}"]).exit
        names = check.tool_bins or ((first,) if is_program else ())
        if names and not job.which(*names):
            yield MissingTool(
                " or ".join(names), check.install or f"install {names[0]} on the PATH"
            )


@hookimpl
def validate_runners() -> Iterable[Runner]:
    return [CommandRunner()]
