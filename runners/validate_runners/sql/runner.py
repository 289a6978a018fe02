"""The `sql` runner: class `lint` is sqlfluff, and any other applies migrations."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from validate_core.api import (
    Check,
    Evidence,
    InputError,
    Job,
    MissingTool,
    PlanContext,
    Runner,
    installed_tools,
    lazy_imports,
)

with lazy_imports():
    from validate_runners.common.tool_engine import adapter, declared_command
    from validate_runners.sql import migrations, planning

_LINTER = "sqlfluff"


class SqlRunner(Runner):
    name = "sql"
    suffixes = (".sql",)
    options = ("dialect", "path", "before")
    learnings = Path(__file__).with_name("learnings")

    def detect(self, context: PlanContext) -> Iterable[Check]:
        if context.tree.named(*installed_tools()[_LINTER].files):
            yield from adapter.adapter_for(_LINTER).detect(context)
            yield from planning.detect(context)

    def complete(self, check: Check, context: PlanContext) -> Check:
        if check.check_class == "lint":
            return adapter.adapter_for(_LINTER).complete(check)
        if check.check_class not in ("gate", "build", "tests"):
            raise InputError(
                f"the `sql` runner has no class `{check.check_class}`: use lint for sqlfluff, or"
                " gate for migrations"
            )
        return planning.complete(check)

    def run(self, job: Job) -> Evidence:
        if job.check.check_class != "lint":
            return migrations.run(job)
        if job.check.command:
            return declared_command.run(job)
        return adapter.adapter_for(_LINTER).run(job)

    def cache_key(self, job: Job) -> str | None:
        if job.check.command:
            return declared_command.cache_key(job) if job.check.check_class == "lint" else None
        is_lint = job.check.check_class == "lint"
        return adapter.adapter_for(_LINTER).cache_key(job) if is_lint else planning.cache_key(job)

    def missing_tools(self, job: Job) -> Iterable[MissingTool]:
        if job.check.command:
            yield from declared_command.missing_tools(job)
        if job.check.check_class != "lint":
            yield from planning.missing_tools(job)
        elif not job.check.command:
            yield from adapter.adapter_for(_LINTER).missing_tools(job)
