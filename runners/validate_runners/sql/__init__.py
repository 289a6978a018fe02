"""SQL: sqlfluff, and migrations applied to a throw-away database."""

from __future__ import annotations

from validate_core.api import Runner, hookimpl, lazy_imports

with lazy_imports():
    from validate_runners.sql import runner


@hookimpl
def validate_runners() -> list[Runner]:
    return [runner.SqlRunner()]
