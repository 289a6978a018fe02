"""Python: pytest and coverage.py, type checkers, and pip-audit."""

from __future__ import annotations

from validate_core.api import Language, Runner, hookimpl
from validate_runners.python.language import Python


@hookimpl
def validate_runners() -> list[Runner]:
    from validate_runners.python.runner import PythonRunner

    return [PythonRunner()]


@hookimpl
def validate_languages() -> list[Language]:
    return [Python()]
