"""The Python environment in which a person's own commands run."""

from __future__ import annotations

import os

from validate_core.api import Job


def project_environment(job: Job) -> dict[str, str]:
    """The project's own Python comes first, as it does for the person who wrote the command.

    A scratch copy has a throw-away layer in the place of each environment.
    """
    folders = (job.cwd, job.settings.root)
    for home in (folder / name for folder in folders for name in (".venv", "venv")):
        if (home / "pyvenv.cfg").is_file():
            path = os.pathsep.join([str(home / "bin"), job.env.get("PATH", "")])
            return {"PATH": path, "VIRTUAL_ENV": str(home)}
    return {}
