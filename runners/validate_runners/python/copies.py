"""Prepares a scratch copy for Python, with overlays in place of the user's environments."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from validate_core.api import Tree
from validate_runners.python import overlay_venv
from validate_runners.python.environment import VENV_NAMES
from validate_runners.python.packages import source_roots
from validate_runners.python.projects import python_projects


def prepare(origin: Path, copy: Path, tree: Tree, environments: Iterable[Path]) -> None:
    """Put an overlay where each environment is, since a command may say `.venv/bin/pytest`."""
    projects = python_projects(tree)
    of_projects = (origin / folder / name for folder in projects for name in VENV_NAMES)
    for home in dict.fromkeys([*environments, *of_projects]):
        overlay, python = copy / home.relative_to(origin), home / "bin/python"
        if (home / "pyvenv.cfg").is_file() and python.exists() and _is_free(overlay, copy):
            overlay_venv.create(overlay, python, origin, copy)
    for metadata in _egg_infos(origin, tree, projects):
        if _is_free(target := copy / metadata.relative_to(origin), copy):
            shutil.copytree(metadata, target)


def isolate(origin: Path, copy: Path, tree: Tree, env: Mapping[str, str]) -> dict[str, str]:
    """Return variables that put an overlay first on the PATH, since any command may call pip."""
    path = env.get("PATH", os.defpath)
    python = shutil.which("python3", path=path)
    if not (python and tree.under(".", ".py")):
        return {}
    programs = overlay_venv.overlay_interpreter(Path(python).absolute(), origin, copy).parent
    variables = {"PATH": os.pathsep.join([str(programs), path]), "PYTHONDONTWRITEBYTECODE": "1"}
    active = Path(env.get("VIRTUAL_ENV", ""), "bin/python")
    if active.is_absolute() and active.exists():
        variables["VIRTUAL_ENV"] = str(
            overlay_venv.overlay_interpreter(active, origin, copy).parent.parent
        )
    # These would make uv bypass the overlay.
    if "UV_SYSTEM_PYTHON" in env:
        variables["UV_SYSTEM_PYTHON"] = "0"
    if os.path.isabs(env.get("UV_PROJECT_ENVIRONMENT", "")):
        variables["UV_PROJECT_ENVIRONMENT"] = str(programs.parent)
    return variables


def _is_free(target: Path, copy: Path) -> bool:
    """Return whether `target` is absent and inside the copy. A link there is removed."""
    if target.is_symlink() and target.parent.resolve().is_relative_to(copy):
        target.unlink()
    is_inside = target.parent.is_dir() and target.parent.resolve().is_relative_to(copy)
    return is_inside and not target.exists()


def _egg_infos(origin: Path, tree: Tree, projects: Iterable[str]) -> Iterator[Path]:
    """Yield the `.egg-info` folders, where a legacy install keeps its version and entry points."""
    for folder in projects:
        for root in source_roots(tree, folder):
            yield from filter(Path.is_dir, (origin / root).glob("*.egg-info"))
