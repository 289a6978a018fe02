"""Maven and Gradle builds: compiling, tests, JaCoCo, Checkstyle, PMD and SpotBugs."""

from __future__ import annotations

from validate_core.api import Language, Runner, hookimpl
from validate_runners.java.language import Java


@hookimpl
def validate_runners() -> list[Runner]:
    from validate_runners.java.runner import JavaRunner

    return [JavaRunner()]


@hookimpl
def validate_languages() -> list[Language]:
    return [Java()]
