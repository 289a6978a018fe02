"""Maven and Gradle builds: compiling, tests, JaCoCo, Checkstyle, PMD and SpotBugs."""

from __future__ import annotations

from validate_core.api import Runner, hookimpl


@hookimpl
def validate_runners() -> list[Runner]:
    from validate_runners.java.runner import JavaRunner

    return [JavaRunner()]
