"""Node packages: their tests and coverage, tsc, ESLint and the audit of their dependencies."""

from __future__ import annotations

from validate_core.api import Runner, hookimpl


@hookimpl
def validate_runners() -> list[Runner]:
    from validate_runners.node.runner import NodeRunner

    return [NodeRunner()]
