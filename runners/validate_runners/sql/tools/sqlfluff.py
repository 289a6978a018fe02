"""sqlfluff, where the project configures it or a bar asks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from validate_core.api import Check, Job, PlanContext, Tree, check_id_for, folder_of, is_within
from validate_runners.common import scope
from validate_runners.common.programs import environment_folders, stamp
from validate_runners.sql.runner import LINTED

NAME = "sqlfluff"
PROVIDES = ("findings_total", "sql_violations")
INSTALL = "pip install sqlfluff"
IGNORE_FILE = ".sqlfluffignore"
_SETTINGS = (".sqlfluff", "pyproject.toml", "setup.cfg", "tox.ini", "pep8.ini")
_SECTION = re.compile(r"^\s*\[\s*(tool\.)?sqlfluff\b", re.MULTILINE)


def detect(context: PlanContext) -> Iterator[Check]:
    """One check for each outermost folder with settings: a templater is read only from there."""
    settings = {folder_of(path): path for path in settings_files(context.tree)}
    outermost = [f for f in settings if not any(f != g and is_within(f, g) for g in settings)]
    asked = scope.asked_for(context, ["sql_violations"])
    for folder in outermost or (["."] if asked else []):
        files = context.tree.under(folder, *LINTED)
        changed = context.change.paths.intersection(files) or [
            path for path in context.change.paths if is_within(path, folder) and is_setting(path)
        ]
        if files and (asked or changed or context.whole):
            yield Check(
                check_id_for(NAME, folder),
                runner="sql",
                check_class="lint",
                cwd=folder,
                tool=NAME,
                reason=asked or f"{settings[folder]} configures it",
                provides=PROVIDES,
            )


def cache_key(job: Job) -> str | None:
    """Not with dbt, whose answer depends on a database and on packages."""
    if job.settings.tree.named("dbt_project.yml"):
        return None
    homes = (Path.home(), Path.home() / ".config" / NAME, *job.settings.origin.parents)
    return "\n".join(map(stamp, (program(job), *(h / n for h in homes for n in _SETTINGS))))


def program(job: Job) -> str | None:
    return job.which(*job.check.tool_bins or [NAME], folders=folders(job), bundled=True)


def folders(job: Job) -> list[Path]:
    return environment_folders(job.settings.origin, job.check.cwd)


def settings_files(tree: Tree) -> list[str]:
    return [
        path
        for path in tree.named(*_SETTINGS)
        if path.endswith(".sqlfluff") or _SECTION.search(tree.read_source(path))
    ]


def is_setting(path: str) -> bool:
    return path.endswith((*_SETTINGS, IGNORE_FILE))


def is_sql(path: str) -> bool:
    return path.endswith(LINTED)
