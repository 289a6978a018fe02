"""SonarQube Server and Cloud: run the scanner, then read the gate of that analysis."""

from __future__ import annotations

from validate_core.api import Runner, hookimpl


@hookimpl
def validate_runners() -> list[Runner]:
    from validate_runners.sonar.runner import SonarRunner

    return [SonarRunner()]
