"""Starts a project's Python with the observer inside it."""

from __future__ import annotations

import marshal
import os
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from validate_core.api import Job
from validate_runners.python import bytecode, environment, packages
from validate_runners.python.projects import python_projects

OBSERVER = Path(__file__).with_name("observer")
LAUNCHER = OBSERVER / "validate_launch.py"
#: These would change what runs, or whether assertions count.
CLEARED = ("PYTEST_ADDOPTS", "PYTHONOPTIMIZE", "PYTEST_CURRENT_TEST", "COVERAGE_PROCESS_START")
_TOOLS = ("pytest", "_pytest", "pluggy", "unittest", "coverage")


class ObserverLaunch:
    """The observer's options for one command, and the folder that it writes its events to."""

    def __init__(self, job: Job, **options: Any) -> None:
        self._job = job
        self.folder = Path(tempfile.mkdtemp(prefix="python-", dir=job.out.parent))
        self.events = self.folder / "events"
        self.events.mkdir()
        plan = {
            **_import_options(job),
            "events": str(self.events),
            "pytest_cache": str(self.folder / "cache"),
            "own_command": not job.check.command,
            "watch_unittest": bool(job.check.command),
            "coverage": None,
            "only": [],
            "only_names": [],
            "ignored": [],
            "selection": [],
            "stop_early": False,
            "in_one_process": False,
            "record_reach": False,
            **options,
        }
        # Version 4 is understood by every Python since 3.4.
        (self.folder / "plan").write_bytes(marshal.dumps(plan, 4))

    @property
    def variables(self) -> dict[str, str | None]:
        job = self._job
        variables = environment.activated(job) | dict.fromkeys(CLEARED)
        variables["PYTHONPATH"] = os.pathsep.join([str(OBSERVER), *_inherited_path(job)])
        variables["VALIDATE_PYTHON_PLAN"] = str(self.folder / "plan")
        variables["VALIDATE_PYTHON_VACANT"] = ""
        variables |= bytecode.variables(job)
        if not job.check.command:
            variables["COVERAGE_FILE"] = str(self.folder / "theirs")
        return variables


def absolute(job: Job, path: str) -> str:
    """Return a path of the tree as the project's interpreter sees it."""
    return os.path.normpath(os.path.join(os.path.realpath(job.settings.root), path))


def _inherited_path(job: Job) -> list[str]:
    entries = job.env.get("PYTHONPATH", "").split(os.pathsep)
    return [entry for entry in entries if entry and not Path(entry, LAUNCHER.name).is_file()]


def _import_options(job: Job) -> dict[str, Any]:
    """Return the options by which the observer takes modules from the files under test."""
    tree, own = job.settings.tree, job.check.cwd
    folders = list(dict.fromkeys([own, *python_projects(tree)]))
    homes = defaultdict(list)
    for folder in folders:
        # A module that the change deleted must not be found in an installed copy instead.
        for name, home in packages.modules(tree, folder, job.settings.change.paths).items():
            homes[name].append(absolute(job, home))
    distributions = list(filter(None, (packages.distribution(tree, each) for each in folders)))
    return {
        "root": absolute(job, "."),
        "origin": os.path.realpath(job.settings.origin),
        "modules": dict(homes),
        "distributions": distributions,
        "source_roots": [absolute(job, root) for root in packages.source_roots(tree, own)],
        "tools": [tool for tool in _TOOLS if tool.lstrip("_") not in distributions],
        "pythonpath": _inherited_path(job),
    }
