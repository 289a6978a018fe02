"""What Python means for a plain command: the project's environment, and our scanners."""

from __future__ import annotations

import contextlib
import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from validate_core.api import CheckError, Evidence, Fault, Job, join_path
from validate_runners.python import bytecode, environment, environment_state
from validate_runners.python.projects import upwards

_WORD = re.compile(r"[\w./+@-]+")
#: The scanners that come with validate, each with the programs that it is made of.
_SCANNERS = {"ruff": ("ruff",), "semgrep": ("semgrep", "pysemgrep"), "pip-audit": ("pip-audit",)}
_PYTEST_SUMMARY = re.compile(
    r"[= ]*((\d+ (passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?)(, )?)+"
    r"|[\d/]+ tests? collected[\w ()]*) in [\d.]+s[\d:()= ]*"
)


def words(job: Job) -> list[str]:
    """All that may name a program or a file."""
    return list(dict.fromkeys([*_WORD.findall(job.check.command or ""), *job.check.tool_bins]))


def variables(job: Job) -> dict[str, str | None]:
    """The project's environment goes first on the PATH, and the scanners that it lacks last."""
    path = job.env.get("PATH", os.defpath)
    chosen: dict[str, str | None] = {}
    if python := _interpreter(job):
        is_virtual = (python.parent.parent / "pyvenv.cfg").is_file()
        programs = environment.at_site(job, python).parent
        path = os.pathsep.join([str(programs), path])
        if is_virtual:
            chosen["VIRTUAL_ENV"] = str(programs.parent)
    else:
        path = os.pathsep.join([*map(str, environment.yet_to_install(job)), path])
    lacking = [w for w in words(job) if w in _SCANNERS and not job.which(w, search_path=path)]
    if lacking:
        path = os.pathsep.join([path, str(_lend(job, lacking))])
    return chosen | {"PATH": path}


def installed(job: Job) -> list[str]:
    """What the project's environment holds, for a cache key."""
    python = _interpreter(job)
    folders = python.parent.parent.glob("lib/*/site-packages") if python else ()
    return sorted(entry for folder in folders for entry in environment_state.installed(folder))


def run(job: Job) -> Evidence:
    with bytecode.out_of_git(job):
        evidence = job.run_declared(env=variables(job) | bytecode.variables(job))
    job.reproduce = job.reproduce and _activation(job) + job.reproduce
    if not (evidence.exit or job.check.reports) and (summary := _idle_pytest(job)):
        return replace(evidence, errors=(Fault(f"no test ran: {summary}"),), cause="code")
    return evidence


def _interpreter(job: Job) -> Path | None:
    """That of the user's environment. None if the project has no environment of its own."""
    if not job.settings.config.python and (named := next(_named_environments(job), None)):
        return named / "bin/python"
    # Safe: a command that needs no Python must not fail for a broken one; any other will fail.
    with contextlib.suppress(CheckError):
        python = environment.users_interpreter(job)
        if job.settings.config.python or (python.parent.parent / "pyvenv.cfg").is_file():
            return python
    return None


def _named_environments(job: Job) -> Iterator[Path]:
    """A card has no `cwd`, so its command names the project: `cd api && pytest`."""
    tree, around = job.settings.tree, upwards(job.check.cwd)
    for path in (join_path(job.check.cwd, word) for word in words(job)):
        if path in tree or (not path.startswith(("/", "..")) and tree.under(path, ".py")):
            inner = (
                job.settings.origin / folder for folder in upwards(path) if folder not in around
            )
            homes = (folder / name for folder in inner for name in environment.VENV_NAMES)
            yield from (home for home in homes if os.path.isfile(home / "bin/python"))


def _lend(job: Job, scanners: list[str]) -> Path:
    """A folder of links, since the one that they lead to also holds our own `python`."""
    folder = job.out.with_name("scanners")
    folder.mkdir(parents=True, exist_ok=True)
    for name in (name for scanner in scanners for name in _SCANNERS[scanner]):
        if (ours := job.which(name, bundled=True)) and not (folder / name).exists():
            (folder / name).symlink_to(ours)
    return folder


def _activation(job: Job) -> str:
    """What a person types first, if the command names a program of the environment."""
    python = _interpreter(job)
    names = [word for word in words(job) if "/" not in word]
    if not (python and any(os.path.isfile(python.parent / name) for name in names)):
        return ""
    programs = python.parent
    if programs.is_relative_to(job.settings.origin):
        spelled = '"$PWD"/' + shlex.quote(str(programs.relative_to(job.settings.origin)))
    else:
        spelled = shlex.quote(str(programs))
    return f'export PATH={spelled}:"$PATH" && '


def _idle_pytest(job: Job) -> str | None:
    """pytest's last line, if it ran no test: it exits 0 when all are skipped or only collected."""
    named = words(job)
    if not job.last or not any(word.rpartition("/")[2] == "pytest" for word in named):
        return None
    if not {"--co", "--collect-only"}.isdisjoint(named):
        return None
    said = [found[1] for found in map(_PYTEST_SUMMARY.fullmatch, job.last.lines()) if found]
    is_idle = said and not any(re.search(r"passed| failed|error", line) for line in said)
    return said[-1] if is_idle else None
