"""SQL: sqlfluff, and migrations applied to a throw-away database."""

from __future__ import annotations

from validate_core.api import Runner, hookimpl


@hookimpl
def validate_runners() -> list[Runner]:
    from validate_runners.sql.runner import SqlRunner

    return [SqlRunner()]
