"""The `sql` runner: class `lint` is sqlfluff, and any other applies migrations."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from validate_core.api import (
    Check,
    Evidence,
    InputError,
    Job,
    MissingTool,
    PlanContext,
    Runner,
    lazy_imports,
)
from validate_runners.common import lint_command

with lazy_imports():
    from validate_runners.sql import migrations, planning
    from validate_runners.sql.tools import sqlfluff, sqlfluff_run

#: The default of sqlfluff's `sql_file_exts`.
LINTED = (".sql", ".sql.j2", ".dml", ".ddl", ".pkb")


class SqlRunner(Runner):
    name = "sql"
    suffixes = (".sql",)
    options = ("dialect", "path", "before")
    learnings = Path(__file__).with_name("learnings")

    def detect(self, context: PlanContext) -> Iterable[Check]:
        if context.tree.under(".", *LINTED):
            yield from sqlfluff.detect(context)
            yield from planning.detect(context)

    def complete(self, check: Check, context: PlanContext) -> Check:
        if check.check_class == "lint":
            return replace(check, tool=sqlfluff.NAME, provides=sqlfluff.PROVIDES)
        if check.check_class not in ("gate", "build", "tests"):
            raise InputError(
                f"the `sql` runner has no class `{check.check_class}`: use lint for sqlfluff, or"
                " gate for migrations"
            )
        return planning.complete(check)

    def run(self, job: Job) -> Evidence:
        if job.check.check_class != "lint":
            return migrations.run(job)
        return lint_command.run(job) if job.check.command else sqlfluff_run.run(job)

    def cache_key(self, job: Job) -> str | None:
        if job.check.command:
            return lint_command.cache_key(job) if job.check.check_class == "lint" else None
        is_lint = job.check.check_class == "lint"
        return sqlfluff.cache_key(job) if is_lint else planning.cache_key(job)

    def missing_tools(self, job: Job) -> Iterable[MissingTool]:
        if job.check.command:
            yield from lint_command.missing_tools(job)
        if job.check.check_class != "lint":
            yield from planning.missing_tools(job)
        elif not job.check.command and not sqlfluff.program(job):
            yield MissingTool(sqlfluff.NAME, sqlfluff.INSTALL)
