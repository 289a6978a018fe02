"""Whether a project uses a tool, and whether this machine can run it."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from validate_core.api import lazy_imports
from validate_runners.common.own_checks import reader

with lazy_imports():
    from validate_runners.common.own_checks import requirements

if TYPE_CHECKING:
    from validate_core.api import PlanContext, Tool, Tree

_PROGRAM_FOLDERS = (".venv/bin", "venv/bin", "node_modules/.bin")


def own_program(context: PlanContext, folder: str, name: str) -> Path | None:
    """Return the program if it is installed in the project, at or above `folder`."""
    homes = (context.root / home for home in (Path(folder), *Path(folder).parents))
    paths = (home / inside / name for home in homes for inside in _PROGRAM_FOLDERS)
    return next((path for path in paths if path.is_file()), None)


def has_program(context: PlanContext, folder: str, name: str) -> bool:
    return bool(shutil.which(name) or own_program(context, folder, name))


def can_run(context: PlanContext, tool: Tool, folder: str) -> bool:
    """Return whether the tool is installed, or we can install it."""
    return bool(tool.package or not tool.command or has_program(context, folder, tool.command[0]))


def states_version(tree: Tree, tool: Tool, folder: str) -> bool:
    """Return whether the project's dependencies or locks say which version of the tool it uses."""
    is_python = tool.package.startswith("pypi:")
    if not tree.named(*(("pyproject.toml", "*.txt") if is_python else ("package.json",))):
        return False
    return bool(requirements.versions_of(requirements.declared(tree, folder, tool.package) or ""))


def is_in_use(context: PlanContext, tool: Tool, folder: str) -> bool:
    """Return whether settings for the tool are more than a leftover."""
    # Where a pipeline says what is checked, a formatter that it leaves out is for editors.
    if tool.formatter and any(step.is_in_ci for step in reader.steps(context.tree)):
        return False
    if not tool.package:
        return True
    is_declared = requirements.declared(context.tree, folder, tool.package)
    return bool(is_declared or own_program(context, folder, tool.command[0]))
