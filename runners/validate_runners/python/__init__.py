"""Python: pytest and coverage.py, type checkers, and pip-audit."""

from __future__ import annotations

from validate_core.api import Language, Runner, hookimpl, lazy_imports
from validate_runners.python.language import Python

with lazy_imports():
    from validate_runners.python import runner


@hookimpl
def validate_runners() -> list[Runner]:
    return [runner.PythonRunner()]


@hookimpl
def validate_languages() -> list[Language]:
    return [Python()]
