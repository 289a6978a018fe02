"""mypy or pyright, where the project configures one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from validate_core.api import (
    Check,
    CheckError,
    Evidence,
    Job,
    MissingTool,
    PlanContext,
    Tree,
    check_id_for,
    folder_of,
    is_within,
    join_path,
)
from validate_runners.common.programs import stamp
from validate_runners.common.scope import asked_for
from validate_runners.python import environment, environment_state
from validate_runners.python.projects import upwards

PROVIDES = ("findings_total", "type_errors")
#: Each tool's settings files in its own order, with the section that a shared file must have.
_SETTINGS = {
    "mypy": (
        ("mypy.ini", ""),
        (".mypy.ini", ""),
        ("pyproject.toml", r"^[ \t]*\[+\s*tool\s*\.\s*mypy\s*[].]"),
        ("setup.cfg", r"^\[mypy\]"),
    ),
    "pyright": (
        ("pyrightconfig.json", ""),
        ("pyproject.toml", r"^[ \t]*\[+\s*tool\s*\.\s*(based)?pyright\s*[].]"),
    ),
}
_SOURCE = (".py", ".pyi", "py.typed")
_SETTING_OR_DEPENDENCY = re.compile(r"(\.(toml|ini|cfg|lock)|pyright.*json|requirements.*txt)$")
_STEERING = ("MYPYPATH", "PYRIGHT_PYTHON_FORCE_VERSION")


def detect(context: PlanContext, folders: Sequence[str]) -> Iterator[Check]:
    """Settings may stand in a project, or above several. Any project may import any other."""
    for folder in sorted({above for project in folders for above in upwards(project)}):
        for tool in _SETTINGS:
            settings = settings_file(context.tree, folder, tool)
            if settings and (reason := _reason(context, folder)):
                yield Check(
                    check_id_for(tool, folder),
                    runner="python",
                    check_class="lint",
                    cwd=folder,
                    tool=tool,
                    reason=f"{settings} configures it, and {reason}",
                    provides=PROVIDES,
                )


def run(job: Job) -> Evidence:
    from validate_runners.python.tools import mypy, pyright

    names, folders = _candidates(job)
    install = environment.install_command(job, job.check.tool)
    hint = f"the project configures it, so get it with `{install}`"
    program = job.find_tool(*names, folders=folders, hint=hint)
    if job.check.tool == "pyright":
        return pyright.run(job, program)
    return mypy.run(job, program)


def cache_key(job: Job) -> str | None:
    names, folders = _candidates(job)
    programs = (job.which(*names, folders=folders), *Path(__file__).parent.glob("typing_*.py"))
    steering = (f"{name}={job.env.get(name)}" for name in _STEERING)
    return "\n".join(
        [environment_state.environment_key(job), *sorted(map(stamp, programs)), *steering]
    )


def missing_tools(job: Job) -> Iterator[MissingTool]:
    try:
        names, folders = _candidates(job)
    except CheckError:
        yield MissingTool("python3", "python3 -m venv .venv")
        return
    if not job.which(*names, folders=folders):
        yield MissingTool(job.check.tool, environment.install_command(job, job.check.tool))


def settings_file(tree: Tree, folder: str, tool: str) -> str | None:
    for name, section in _SETTINGS[tool]:
        path = join_path(folder, name)
        if path in tree and (not section or re.search(section, tree.read_source(path), re.M)):
            return path
    return None


def _reason(context: PlanContext, folder: str) -> str | None:
    if context.whole:
        return "everything is checked"
    for path in sorted(context.change.paths):
        near = is_within(path, folder) or is_within(folder, folder_of(path))
        if path.endswith(_SOURCE) or (near and _SETTING_OR_DEPENDENCY.search(path)):
            return f"{path} changed"
    return asked_for(context, ["type_errors"])


def _candidates(job: Job) -> tuple[Sequence[str], list[Path]]:
    folders = environment.tool_folders(job)
    if job.check.tool != "pyright":
        return job.check.tool_bins or ["mypy"], folders
    homes = (job.settings.origin / folder for folder in upwards(job.check.cwd))
    folders = [*folders, *(home / "node_modules" / ".bin" for home in homes)]
    pyproject = job.settings.tree.read_source(join_path(job.check.cwd, "pyproject.toml"))
    names = ["basedpyright"] if "tool.basedpyright" in pyproject else ["pyright", "basedpyright"]
    return job.check.tool_bins or names, folders
