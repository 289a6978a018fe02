"""Installs a tool that the project lacks, at the project's version, into our cache."""

from __future__ import annotations

import hashlib
import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from validate_core.api import (
    CheckError,
    Job,
    cache_folder,
    installed_languages,
    lazy_imports,
    locked,
    programs,
    settings,
)

with lazy_imports():
    from packaging import specifiers

    from validate_runners.common.own_checks import requirements

if TYPE_CHECKING:
    from validate_core.api import ProcessResult, Tool

#: A tool in our cache also imports from these folders, which are the project's.
PROJECT_PATH = "VALIDATE_PROJECT_PATH"
_EXTEND_PATH = (
    f"import os, sys; sys.path += filter(None, os.getenv('{PROJECT_PATH}', '').split(os.pathsep))\n"
)
_LIST_PATH = "import sys; print(chr(10).join(filter(None, sys.path)))"
_IS_DOWN = re.compile(
    r"error sending request|Failed to fetch|Request failed|dns error|timed out|server error"
    r"|ECONN\w+|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ENETUNREACH|\bE(5\d\d|429)\b"
)
#: pip's settings that uv knows under another name.
_UV_NAMES = {
    "PIP_INDEX_URL": "UV_INDEX_URL",
    "PIP_EXTRA_INDEX_URL": "UV_EXTRA_INDEX_URL",
    "PIP_CERT": "SSL_CERT_FILE",
}


@dataclass(frozen=True)
class Installation:
    """A folder of our cache with some packages. It is made on first use."""

    registry: str
    packages: tuple[str, ...]
    #: For "pypi", the interpreter that runs them.
    python: str = ""

    @property
    def folder(self) -> Path:
        key = hashlib.sha256(repr(self).encode()).hexdigest()[:16]
        name = requirements.name_of(self.packages[0]).rpartition("/")[2]
        return cache_folder() / "tools" / f"{name}-{key}"

    @property
    def programs(self) -> Path:
        return self.folder / ("bin" if self.registry == "pypi" else "node_modules/.bin")

    @property
    def is_ready(self) -> bool:
        return (self.folder / ".ready").is_file()

    def make(self, job: Job) -> Path:
        """Return its folder of programs. Raise CheckError if they can't be installed."""
        if self.is_ready:
            return self.programs
        wanted = " ".join(self.packages)
        if not job.settings.may_install:
            raise CheckError(f"{wanted} is not installed, and --no-install forbids getting it")
        with locked(self.folder.with_suffix(".lock")):
            if not self.is_ready:
                job.announce(f"installing {wanted} into {self.folder.parent}")
                shutil.rmtree(self.folder, ignore_errors=True)
                self.folder.mkdir()
                install = self._install_with_uv if self.python else self._install_with_npm
                install(job)
                (self.folder / ".ready").touch()
        return self.programs

    def _install_with_uv(self, job: Job) -> None:
        uv = job.find_tool("uv", bundled=True, hint="install validate again")
        self._run(job, [uv, "venv", "--quiet", "--python", self.python, "."])
        self._run(job, [uv, "pip", "install", "--quiet", "--python", "bin/python", *self.packages])
        for folder in self.folder.glob("lib/*/site-packages"):
            (folder / "project.pth").write_text(_EXTEND_PATH)

    def _install_with_npm(self, job: Job) -> None:
        npm = job.find_tool("npm", hint="install Node.js")
        names = [re.sub(r"==|(?<=\w)(?=[<>])", "@", each, count=1) for each in self.packages]
        quiet = ("--no-audit", "--no-fund", "--ignore-scripts", "--loglevel=error")
        self._run(job, [npm, "install", "--prefix", ".", *quiet, "--fetch-retries=0", *names])

    def _run(self, job: Job, words: Sequence[str]) -> None:
        """Run an installer in the folder, where no settings of the project can steer it."""
        ended = job.run(words, cwd=self.folder, env=uv_variables(job))
        if ended.exit:
            is_down = is_outage(ended)
            why = "its registry can't be reached" if is_down else f"exit {ended.exit}"
            message = f"{' '.join(self.packages)} could not be installed: {why}\n{ended.tail()}"
            raise CheckError(message, cause="service" if is_down else "environment")


def uv_variables(job: Job) -> dict[str, str | None]:
    """Return the variables that lead uv to pip's index, and away from the user's environment."""
    index = {uv: job.env.get(uv) or job.env.get(pip) for pip, uv in _UV_NAMES.items()}
    return {**index, "VIRTUAL_ENV": None}


def is_outage(ended: ProcessResult) -> bool:
    """Return whether an installer failed for want of its registry."""
    return any(map(_IS_DOWN.search, ended.lines()))


def installation_for(job: Job, tool: Tool, found: str | None) -> Installation | None:
    """Return what has to be installed, or None if the program `found` is the one to run."""
    registry, _, name = tool.package.partition(":")
    check = job.check
    if not name or check.tool_bins or check.install:
        return None
    asked = shlex.split(check.options.get("packages", ""))
    # The work tree decides for a copy of the base too, so that both sides have one version.
    declared = requirements.declared(job.settings.change.tree, check.cwd, tool.package)
    packages = tuple(asked or [declared or name])
    if found and _will_do(job, found, packages):
        return None
    return Installation(registry, packages, _python(job) if registry == "pypi" else "")


def _will_do(job: Job, program: str, packages: Sequence[str]) -> bool:
    is_isolated = job.check.options.get("isolated")
    if "node_modules" in Path(program).parts and not is_isolated:
        return True
    for requirement in packages:
        versions = requirements.versions_of(requirement)
        if versions == requirements.NEWEST:
            return False
        if versions or requirement != packages[0]:
            version = _installed_version(Path(program), requirements.name_of(requirement))
            if version is None or not _allows(versions, version):
                return False
    return True


def _installed_version(program: Path, name: str) -> str | None:
    """Return the version of a package that lies beside `program`."""
    home = program.parent.parent
    if home.name == "node_modules":
        manifest = programs.read_json_report(home / name / "package.json")
        return str(settings.lookup(manifest, "version")) if manifest else None
    for record in program.resolve().parent.parent.glob("lib/*/site-packages/*.dist-info"):
        package, _, version = record.stem.partition("-")
        if requirements.name_of(package) == name:
            return version
    return None


def _allows(versions: str, version: str) -> bool:
    try:
        return specifiers.SpecifierSet(versions).contains(version, prereleases=True)
    except ValueError:
        return False  # Safe: the registry is then asked for it.


def _python(job: Job) -> str:
    """Return the project's interpreter, which can parse the project's code, or else ours."""
    python = _projects_python(job)
    return os.path.realpath(python or sys.executable)


def _projects_python(job: Job) -> str | None:
    folders = installed_languages()["python"].environment(job, job.check.cwd).program_folders()
    names = (folder / name for folder in folders for name in ("python", "python3"))
    return next((str(path) for path in names if path.is_file()), None)


def variables(job: Job, installation: Installation | None) -> dict[str, str | None]:
    """Return the variables by which a tool in our cache sees the project's packages."""
    is_separate = not (installation and installation.python) or job.check.options.get("isolated")
    if is_separate or not (python := _projects_python(job)):
        return {}
    folders = job.ask([python, "-c", _LIST_PATH], cwd=cache_folder()).text.splitlines()
    return {PROJECT_PATH: os.pathsep.join(folders)}
