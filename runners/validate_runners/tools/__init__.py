"""Linters and scanners that belong to no one stack: ruff, semgrep, osv-scanner, or any command."""

from __future__ import annotations

from validate_core.api import Runner, hookimpl


@hookimpl
def validate_runners() -> list[Runner]:
    from validate_runners.tools.runner import LintRunner

    return [LintRunner()]
