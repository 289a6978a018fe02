"""The project's Python environment, as other runners and plain commands see it."""

from __future__ import annotations

import contextlib
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.api import CheckError, Environment, Evidence, Fault, Job, join_path
from validate_runners.common.commands import words_of
from validate_runners.python import bytecode, environment, environment_state
from validate_runners.python.projects import upwards

_PYTEST_SUMMARY = (
    r"[= ]*((\d+ (passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?)(, )?)+"
    r"|[\d/]+ tests? collected[\w ()]*) in [\d.]+s[\d:()= ]*"
)


class PythonEnvironment(Environment):
    """The Python environment, which is looked up from the check's folder."""

    def program_folders(self) -> Sequence[Path]:
        try:
            return environment.tool_folders(self.job)
        except CheckError:
            return ()  # Safe: a tool that is found nowhere else is reported as missing.

    def fingerprint(self) -> str:
        python = _interpreter(self.job)
        folders = python.parent.parent.glob("lib/*/site-packages") if python else ()
        entries = (entry for folder in folders for entry in environment_state.installed(folder))
        return "\0".join(sorted(entries))

    def script_variables(self, path: str) -> Mapping[str, str | None]:
        try:
            variables = environment.activated(self.job, path)
        except CheckError:
            return {}  # Safe: the script may need no Python. If it does, it fails.
        return variables if "VIRTUAL_ENV" in variables or self.job.settings.config.python else {}

    def command_variables(self, path: str) -> Mapping[str, str | None]:
        python = _interpreter(self.job)
        if not python:
            folders = map(str, environment.future_program_folders(self.job))
            return {"PATH": os.pathsep.join([*folders, path])}
        programs = environment.for_run(self.job, python).parent
        variables = {"PATH": os.pathsep.join([str(programs), path])}
        if (python.parent.parent / "pyvenv.cfg").is_file():
            variables["VIRTUAL_ENV"] = str(programs.parent)
        return variables

    @contextlib.contextmanager
    def around_command(self) -> Iterator[Mapping[str, str | None]]:
        with bytecode.ignoring_new_caches(self.job):
            yield bytecode.variables(self.job)

    def after_command(self, evidence: Evidence) -> Evidence:
        job = self.job
        if job.reproduce:
            job.reproduce = _activation(job) + job.reproduce
        if not (evidence.exit or job.check.reports) and (summary := _summary_without_tests(job)):
            return replace(evidence, errors=(Fault(f"no test ran: {summary}"),), cause="code")
        return evidence


def _interpreter(job: Job) -> Path | None:
    """Return the interpreter of the project's own environment, if it has one."""
    if not job.settings.config.python and (named := next(_named_environments(job), None)):
        return named / "bin/python"
    # Safe: a command that needs no Python must not fail for a broken one; any other will fail.
    with contextlib.suppress(CheckError):
        python = environment.users_interpreter(job)
        if job.settings.config.python or (python.parent.parent / "pyvenv.cfg").is_file():
            return python
    return None


def _named_environments(job: Job) -> Iterator[Path]:
    """Yield the environments of the projects that the command names, as `cd api && pytest` does."""
    tree, outer_folders = job.settings.tree, upwards(job.check.cwd)
    for word in words_of(job.check):
        path = join_path(job.check.cwd, word)
        if path not in tree and (path.startswith(("/", "..")) or not tree.under(path, ".py")):
            continue
        for folder in upwards(path):
            if folder not in outer_folders:
                venvs = (job.settings.origin / folder / name for name in environment.VENV_NAMES)
                yield from (venv for venv in venvs if os.path.isfile(venv / "bin/python"))


def _activation(job: Job) -> str:
    """Return what a person types first, if the command names a program of the environment."""
    python = _interpreter(job)
    names = [word for word in words_of(job.check) if "/" not in word]
    if not (python and any(os.path.isfile(python.parent / name) for name in names)):
        return ""
    programs = python.parent
    if programs.is_relative_to(job.settings.origin):
        quoted = '"$PWD"/' + shlex.quote(str(programs.relative_to(job.settings.origin)))
    else:
        quoted = shlex.quote(str(programs))
    return f'export PATH={quoted}:"$PATH" && '


def _summary_without_tests(job: Job) -> str | None:
    """Return pytest's summary if it ran no test: it exits 0 when all are skipped or collected."""
    words = words_of(job.check)
    if not job.last or not any(word.rpartition("/")[2] == "pytest" for word in words):
        return None
    if not {"--co", "--collect-only"}.isdisjoint(words):
        return None
    matches = map(re.compile(_PYTEST_SUMMARY).fullmatch, job.last.lines())
    summaries = [match[1] for match in matches if match]
    if not summaries or any(re.search(r"passed| failed|error", line) for line in summaries):
        return None
    return summaries[-1]
