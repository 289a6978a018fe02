"""Node packages: their tests and coverage, tsc, ESLint and the audit of their dependencies."""

from __future__ import annotations

from validate_core.api import Runner, hookimpl, lazy_imports

with lazy_imports():
    from validate_runners.node import runner


@hookimpl
def validate_runners() -> list[Runner]:
    return [runner.NodeRunner()]
