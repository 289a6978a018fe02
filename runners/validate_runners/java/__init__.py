"""Maven and Gradle builds: compiling, tests, JaCoCo, Checkstyle, PMD and SpotBugs."""

from __future__ import annotations

from validate_core.api import Language, Runner, hookimpl, lazy_imports
from validate_runners.java.language import Java

with lazy_imports():
    from validate_runners.java import runner


@hookimpl
def validate_runners() -> list[Runner]:
    return [runner.JavaRunner()]


@hookimpl
def validate_languages() -> list[Language]:
    return [Java()]
