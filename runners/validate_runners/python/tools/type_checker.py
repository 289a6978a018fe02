"""What mypy and pyright share: each checks a whole project, in that project's environment."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from validate_core.api import (
    Check,
    CheckError,
    Job,
    MissingTool,
    PlanContext,
    folder_of,
    installed_tools,
    is_within,
    lazy_imports,
)
from validate_runners.common.own_checks import reader
from validate_runners.common.tool_engine.adapter import ToolAdapter
from validate_runners.common.tool_engine.scope import asked_for
from validate_runners.common.tool_engine.settings_files import settings_file
from validate_runners.python.projects import python_projects, upwards

with lazy_imports():
    from validate_runners.common.own_checks import tool_uses
    from validate_runners.python import environment, environment_state

_SOURCE = (".py", ".pyi", "py.typed")
_SETTING_OR_DEPENDENCY = r"(\.(toml|ini|cfg|lock)|pyright.*json|requirements.*txt)$"
_STEERING_VARIABLES = ("MYPYPATH", "PYRIGHT_PYTHON_FORCE_VERSION")


class TypeChecker(ToolAdapter):
    is_bundled = False

    def detect(self, context: PlanContext) -> Iterator[Check]:
        """Yield the project's own uses, or a check for each folder with settings."""
        if own := self.own_checks(context):
            yield from (check for check in own if _reason(context, check.cwd))
            return
        # The settings for one checker are an editor's, in a project that runs another.
        tools = installed_tools().values()
        others = (tool for tool in tools if (tool.meaning, tool.language) == ("type", "python"))
        if reader.steps(context.tree) and any(tool_uses.steps_of(context.tree, t) for t in others):
            return
        folders = {above for each in python_projects(context.tree) for above in upwards(each)}
        for folder in sorted(folders):
            settings = settings_file(self.tool, context.tree, folder)
            if settings and (reason := _reason(context, folder)):
                yield self.check(folder, f"{settings} configures it, and {reason}")

    def program_folders(self, job: Job) -> Sequence[Path]:
        return environment.tool_folders(job)

    def install_hint(self, job: Job) -> str:
        install = environment.install_command(job, self.name)
        return f"the project configures it, so get it with `{install}`"

    def missing_tools(self, job: Job) -> Iterator[MissingTool]:
        try:
            program = self.which(job)
        except CheckError:
            yield MissingTool("python3", "python3 -m venv .venv")
            return
        if not (program or (self.installation(job) and job.settings.may_install)):
            yield MissingTool(self.name, environment.install_command(job, self.name))

    def cache_inputs(self, job: Job) -> Sequence[str]:
        variables = (f"{name}={job.env.get(name)}" for name in _STEERING_VARIABLES)
        return [environment_state.environment_key(job), *variables]


def _reason(context: PlanContext, folder: str) -> str | None:
    """Return why the folder is checked. Any source counts, as a project may import any other."""
    if context.whole:
        return "everything is checked"
    for path in sorted(context.change.paths):
        is_near = is_within(path, folder) or is_within(folder, folder_of(path))
        if path.endswith(_SOURCE) or (is_near and re.search(_SETTING_OR_DEPENDENCY, path)):
            return f"{path} changed"
    return asked_for(context, ["type_errors"])
