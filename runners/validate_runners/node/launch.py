"""Starting a package's programs as its package manager would, with file reads observed."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from validate_core.api import Job, ProcessResult, settings, shell
from validate_runners.common.npm import installed, packages
from validate_runners.common.npm.packages import Package
from validate_runners.node import argv, chains

_READS_OBSERVER = Path(__file__).with_name("observers") / "reads.cjs"
_OWN_OPTIONS = re.compile(r"\bNODE_OPTIONS=(?![\"']?\$\{?NODE_OPTIONS)")
#: Under these Node may not load the observer, and would crash.
_SANDBOX = re.compile(r"--(experimental-)?(permission|policy)(?![\w-])")


def run(
    job: Job,
    package: Package,
    command: str,
    *,
    env: dict[str, str | None] | None = None,
    stdout: Path | None = None,
    is_observed: bool = True,
) -> ProcessResult:
    """Run a shell command as the package manager runs a script."""
    options = job.env.get("NODE_OPTIONS")
    if not is_observed or _SANDBOX.search(f"{command} {options}"):
        _report_unobserved_step(job)
        arguments, env = ["sh", "-c", command], {"NODE_OPTIONS": options, **(env or {})}
    else:
        arguments = ["sh", "-c", _with_observer(job, package, command)]
    if installed.is_plug_and_play(job, package):
        arguments = ["yarn", "exec", *arguments]
    result = job.run(arguments, env=environment(job, package) | (env or {}), stdout=stdout)
    job.command = command
    return result


def environment(job: Job, package: Package) -> dict[str, str | None]:
    """Return the variables that npm gives a script, with the observer of file reads preloaded."""
    stated = {key: package.manifest.get(key) for key in ("name", "version")}
    for key, value in settings.table(package.manifest, "config").items():
        stated[f"config_{key}"] = value
    return {
        **{f"npm_package_{key}": str(value) for key, value in stated.items() if value is not None},
        "npm_package_json": str(job.settings.root / package.path),
        "INIT_CWD": str(job.cwd),
        "NODE_OPTIONS": f"{_preload()} {job.env.get('NODE_OPTIONS', '')}".strip(),
        **packages.script_environment(job, package),
    }


def _preload() -> str:
    return f"--require {json.dumps(str(_READS_OBSERVER), ensure_ascii=False)}"


def _with_observer(job: Job, package: Package, command: str) -> str:
    """Keep the observer in the command's own NODE_OPTIONS, and report steps that it can't see."""
    links = chains.split(command)
    if not all(_starts_node(job, package, link) for link in links):
        _report_unobserved_step(job)
    return _OWN_OPTIONS.sub(lambda own: own[0] + shlex.quote(f"{_preload()} "), command)


def _report_unobserved_step(job: Job) -> None:
    """Tell the cache that the list of files read is incomplete."""
    if reads := job.env.get("VALIDATE_READS"):
        with open(reads, "a") as file:
            file.write("blind\0\n")


def _starts_node(job: Job, package: Package, link: chains.ScriptLink) -> bool:
    """Return whether the link runs nothing but Node, whose reads the observer sees."""
    words = link.words[argv.program_index(link.words) :]
    if not words or " ".join(link.words) != link.text or re.search(r"`|\$\(", link.text):
        return False
    name = shell.unquote(words[0])
    program = job.which(name, folders=packages.bin_folders(job, package))
    if name in ("cd", "export", "node"):
        return True
    if not program:
        return False
    with open(program, "rb") as file:
        # pnpm puts a shell script in the place of a link.
        return re.search(rb"\A#!.*\bnode\b|\bexec node ", file.read(4096)) is not None


def reproduce_command(
    job: Job, package: Package, words: Sequence[str], prelude: Sequence[str] = ()
) -> str:
    """Return `words` as a command that a person can run from the repository root."""
    first = argv.program_index(words)
    launcher = ""
    if installed.is_plug_and_play(job, package):
        launcher = "yarn exec"
    elif "/" not in words[first] and packages.local_program(job, package, words[first]):
        launcher = "pnpm exec" if package.manager == "pnpm" else "npx"
    elif words[first] != "node":
        folders = (f for f in packages.bin_folders(job, package) if f.is_dir())
        near = "".join(f'"$PWD"/{shlex.quote(os.path.relpath(f, job.cwd))}:' for f in folders)
        launcher = f'PATH={near}"$PATH"' if near else ""
    line = " ".join(filter(None, (*words[:first], launcher, *words[first:])))
    return job.from_root(" && ".join((*prelude, line)))


def quoted(*words: str | Path) -> list[str]:
    return [shlex.quote(str(word)) for word in words]
