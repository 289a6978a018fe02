"""Finds the project's own Python environment, always in the user's work tree.

In a scratch copy an overlay stands for it, so that nothing is installed into the user's.
"""

from __future__ import annotations

import logging
import os
import re
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from validate_core.api import CheckError, Job
from validate_runners.python import environment_managers, overlay_venv
from validate_runners.python.projects import upwards

VENV_NAMES = (".venv", "venv")
# The working folder comes off the path first, so that no file of the project is imported.
_DESCRIBE = (
    "import sys; sys.path[:] = filter(None, sys.path);"
    "print(sys.version.replace(chr(10), ' ')); print(chr(10).join(sys.path))"
)
_FIND = (
    "import sys; sys.path[:] = filter(None, sys.path);"
    "import importlib.util; sys.exit(not importlib.util.find_spec(sys.argv[1]))"
)

_log = logging.getLogger(__name__)
_found: dict[tuple[object, ...], Path] = {}
_described: dict[tuple[Path, Path], str] = {}


def interpreter(job: Job) -> Path:
    """Return the Python to run the project's code with."""
    return for_run(job, users_interpreter(job))


def for_run(job: Job, python: Path) -> Path:
    """Return one of the user's interpreters or, in a scratch copy, its overlay."""
    # A scratch copy is asked for its cache key before it is made.
    if not (job.settings.is_copy and job.settings.root.is_dir()):
        return python
    return overlay_venv.overlay_interpreter(python, job.settings.origin, job.settings.root)


def users_interpreter(job: Job) -> Path:
    """Return the user's interpreter. A link is not resolved, since its path selects the venv."""
    key = (job.settings.origin, job.check.cwd, job.settings.config.python, job.check.tool)
    if key not in _found or job.check.install:
        _found[key] = overlay_venv.underlying_interpreter(_look_up(job))
        _log.debug("the Python for %s is %s", job.check.cwd, _found[key])
    return _found[key]


def tool_folders(job: Job) -> list[Path]:
    """Return the folders in which the project's environment keeps its programs."""
    return [interpreter(job).parent]


def activated(job: Job, path: str | None = None) -> dict[str, str | None]:
    """Return the variables that put the project's environment before `path`, or the PATH."""
    programs = interpreter(job).parent
    is_virtual = (users_interpreter(job).parent.parent / "pyvenv.cfg").is_file()
    future = [] if is_virtual else future_program_folders(job)
    folders = (*future, programs, path or job.env.get("PATH"))
    variables: dict[str, str | None] = {"PATH": os.pathsep.join(map(str, filter(None, folders)))}
    if is_virtual:
        variables["VIRTUAL_ENV"] = str(programs.parent)
    return variables


def future_program_folders(job: Job) -> list[Path]:
    """Return where the programs will be if the check's `install` creates the environment."""
    names = VENV_NAMES if job.check.install else ()
    return [job.settings.root / job.check.cwd / name / "bin" for name in names]


def display_interpreter(job: Job, folder: str) -> str:
    """Return the interpreter as a person would type it in `folder`."""
    python = users_interpreter(job)
    if python.is_relative_to(job.settings.origin):
        return shlex.quote(os.path.relpath(python, job.settings.origin / folder))
    on_path = _on_path(job, python.name)
    is_first = (
        on_path is not None and overlay_venv.underlying_interpreter(on_path).parent == python.parent
    )
    return python.name if is_first else shlex.quote(str(python))


def install_command(job: Job, package: str) -> str:
    """Return the command, from the root, that installs `package` where the check looks for it."""
    python, typed, package = (
        users_interpreter(job),
        display_interpreter(job, "."),
        shlex.quote(package),
    )
    prefix, pip = python.parent.parent, f"-m pip install {package}"
    if (settings := prefix / "pyvenv.cfg").is_file():
        if has_module(job, "pip"):
            return f"{typed} {pip}"
        if re.search(r"^uv *=", settings.read_text(errors="replace"), re.M):
            return f"uv pip install --python {typed} {package}"
        return f"{typed} -m ensurepip && {typed} {pip}"
    if job.settings.config.python or (prefix / "conda-meta").is_dir():
        return f"{typed} {pip}"
    if creating := environment_managers.creating_command(job.settings.tree, _existing_folder(job)):
        return job.from_root(creating)
    # A system's own Python refuses pip.
    if any(python.resolve().parent.parent.glob("lib/python3*/EXTERNALLY-MANAGED")):
        return f"{typed} -m venv .venv && .venv/bin/python {pip}"
    return f"{typed} {pip}"


def has_module(job: Job, name: str) -> bool:
    """Return whether the package is installed for the project's interpreter."""
    if any((folder / name / "__init__.py").is_file() for folder in import_folders(job)[1]):
        return True
    question = [str(interpreter(job)), "-c", _FIND, name]
    return job.ask(question, cwd=job.settings.origin / _existing_folder(job)).exit == 0


def import_folders(job: Job) -> tuple[str, list[Path]]:
    """Return the interpreter's version, and the folders that its packages are installed in."""
    python = users_interpreter(job)
    prefix = python.parent.parent
    try:
        settings = (prefix / "pyvenv.cfg").read_text(errors="replace")
    except OSError:
        settings = ""  # Safe: it is no virtual environment, so the interpreter is asked.
    if "include-system-site-packages=false" in settings.replace(" ", "").lower():
        return settings, sorted(prefix.glob("lib/*/site-packages"))
    key = (python, job.settings.origin / _existing_folder(job))
    if key not in _described or job.check.install:
        _described[key] = job.ask([python, "-c", _DESCRIBE], cwd=key[1]).text
    version, *folders = _described[key].splitlines() or [""]
    return version, [Path(folder) for folder in folders if folder.endswith("-packages")]


def _look_up(job: Job) -> Path:
    if configured := job.settings.config.python:
        return _configured(job, configured)
    for prefix in _environments(job):
        if (python := prefix / "bin" / "python").exists():
            return python
        if python.is_symlink():
            raise CheckError(f"{python} points at a Python that is gone; create {prefix} anew")
    if found := _on_path(job, "python3") or _on_path(job, "python"):
        return found
    raise CheckError("python3 was not found; create a .venv, or set `python` in validate.yaml")


def _configured(job: Job, name: str) -> Path:
    path = job.settings.origin / os.path.expanduser(name)
    for candidate in (path, path / "bin" / "python"):
        if candidate.is_file() and os.access(candidate, os.X_OK):
            return Path(os.path.normpath(candidate))
    if "/" not in name and (found := _on_path(job, name)):
        return found
    raise CheckError(f"`python: {name}` in validate.yaml was not found")


def _on_path(job: Job, name: str) -> Path | None:
    found = shutil.which(name, path=job.env.get("PATH", ""))
    return Path(found).absolute() if found else None


def _environments(job: Job) -> Iterator[Path]:
    """Yield the folders that may hold the project's environment, the likeliest first."""
    for folder in upwards(job.check.cwd):
        for name in VENV_NAMES:
            yield job.settings.origin / folder / name
    if active := job.env.get("VIRTUAL_ENV"):
        yield Path(active)
    # Conda's base is active in every shell, and is nobody's choice for a project.
    if (conda := job.env.get("CONDA_PREFIX")) and job.env.get("CONDA_DEFAULT_ENV") != "base":
        yield Path(conda)
    yield from environment_managers.environments(job, _existing_folder(job))


def _existing_folder(job: Job) -> str:
    """Return the check's folder or, if the change removed that, the nearest above it."""
    return next(f for f in upwards(job.check.cwd) if (job.settings.origin / f).is_dir())
