"""SonarQube Server and Cloud: run the scanner, then read the gate of that analysis."""

from __future__ import annotations

from validate_core.api import Runner, hookimpl, lazy_imports

with lazy_imports():
    from validate_runners.sonar import runner


@hookimpl
def validate_runners() -> list[Runner]:
    return [runner.SonarRunner()]
