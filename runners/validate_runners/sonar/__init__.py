"""SonarQube Server and Cloud: run the scanner, then read the gate of that analysis."""

from __future__ import annotations

from typing import TYPE_CHECKING

from validate_core.api import Runner, hookimpl, lazy_imports

with lazy_imports():
    from validate_runners.sonar import measures, runner

if TYPE_CHECKING:
    from validate_core.api import Measure

validate_private_variables = ("SONAR_TOKEN",)


@hookimpl
def validate_runners() -> list[Runner]:
    return [runner.SonarRunner()]


@hookimpl
def validate_measures() -> list[Measure]:
    return list(measures.MEASURES)
