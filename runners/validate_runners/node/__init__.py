"""Node packages: their tests and coverage, tsc, ESLint and the audit of their dependencies."""

from __future__ import annotations

from validate_core.api import Language, Runner, hookimpl, lazy_imports
from validate_runners.node.language import JavaScript

with lazy_imports():
    from validate_runners.node import runner


@hookimpl
def validate_runners() -> list[Runner]:
    return [runner.NodeRunner()]


@hookimpl
def validate_languages() -> list[Language]:
    return [JavaScript()]
