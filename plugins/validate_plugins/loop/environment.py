"""The Python environment in which a person's own commands run."""

from __future__ import annotations

import json
import os
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

from validate_core.api import CheckError, Job

# The working folder comes off the path first, so that no file of the project is imported.
_MAKE_LAYER = """\
import sys; sys.path[:] = filter(None, sys.path)
import json, os, site, sysconfig, venv
venv.create(sys.argv[1], symlinks=True)
sites = [site.getusersitepackages()] * bool(site.ENABLE_USER_SITE) + site.getsitepackages()
scripts = [sysconfig.get_path("scripts"), os.path.join(site.getuserbase(), "bin")]
print(json.dumps([os.path.dirname(sys.executable), sites, scripts]))
"""
# An editable install names the user's files; in the layer it must name the copy's.
_LEND = """\
import os, site, sys
known = len(sys.path)
for folder in {sites!r}:
    site.addsitedir(folder)
for at, folder in enumerate(sys.path[known:], known):
    copied = {copy!r} + folder[len({origin!r}):]
    if (folder + "/").startswith({origin!r} + "/") and os.path.isdir(copied):
        sys.path[at] = copied
"""


def project_environment(job: Job) -> dict[str, str]:
    """The project's own Python comes first, as it does for the person who wrote the command."""
    return throwaway_environment(job, job.site.root) if job.site.is_copy else _own(job)


def _own(job: Job) -> dict[str, str]:
    folders = (job.site.origin / job.check.cwd, job.site.origin)
    for home in (folder / name for folder in folders for name in (".venv", "venv")):
        if (home / "pyvenv.cfg").is_file():
            return _activated(home, job.env)
    return {}


def throwaway_environment(job: Job, copy: Path) -> dict[str, str]:
    """A layer above the project's Python: it has all its packages, and takes every install.

    Else `pip install -e .` in `copy` would leave the user's environment pointing at the copy.
    """
    own, layer = _own(job), job.out.parent / "python"
    path = own.get("PATH") or job.env.get("PATH", "")
    python = shutil.which("python3", path=path)
    made = job.ask([python, "-c", _MAKE_LAYER, layer], env=own) if python else None
    if made is None or made.exit:
        if made and (own or job.env.get("VIRTUAL_ENV")):
            why = os.fsdecode(made.stderr).strip().rpartition("\n")[2]
            raise CheckError(f"no throw-away Python environment could be made: {why}")
        # Safe: the command may need no Python, and pip now refuses to install into the system's.
        return own | {"PIP_REQUIRE_VIRTUALENV": "1"}
    home, sites, script_folders = json.loads(made.text.splitlines()[-1])
    packages = next(layer.glob("lib/*/site-packages"))
    lend = _LEND.format(sites=sites, origin=str(job.site.origin), copy=str(copy))
    (packages / "_validate_layer.py").write_text(lend, "utf-8")
    # Read last, so that what is installed into the layer comes first.
    (packages / "~validate_layer.pth").write_text("import _validate_layer\n", "utf-8")
    starts = dict.fromkeys(("pip", "pip3"), "-m pip")
    for script in (each for folder in script_folders for each in Path(folder).glob("*")):
        if shutil.which(script.name, path=path) == str(script) and _is_run_by(script, home):
            starts[script.name] = shlex.quote(str(script))
    for name, arguments in starts.items():
        if not (shim := layer / "bin" / name).exists():
            interpreter = shlex.quote(str(layer / "bin/python"))
            shim.write_text(f'#!/bin/sh\nexec {interpreter} {arguments} "$@"\n', "utf-8")
            shim.chmod(0o755)
    return _activated(layer, {"PATH": path})


def _activated(home: Path, env: Mapping[str, str]) -> dict[str, str]:
    path = os.pathsep.join([str(home / "bin"), env.get("PATH", "")])
    return {"PATH": path, "VIRTUAL_ENV": str(home)}


def _is_run_by(script: Path, python_home: str) -> bool:
    try:
        with script.open("rb") as file:
            head = file.read(1024)
    except OSError:
        # Safe: a script that can't be read can't be run either.
        return False
    return head.startswith(b"#!") and os.fsencode(f"{python_home}/python") in head
