"""Python: pytest and coverage.py, type checkers, and pip-audit."""

from __future__ import annotations

from validate_core.api import Runner, hookimpl


@hookimpl
def validate_runners() -> list[Runner]:
    from validate_runners.python.runner import PythonRunner

    return [PythonRunner()]
