""".NET solutions and projects: building, tests, coverage, warnings, layout and packages."""

from __future__ import annotations

from validate_core.api import Language, Runner, hookimpl
from validate_runners.dotnet.language import CSharp


@hookimpl
def validate_runners() -> list[Runner]:
    from validate_runners.dotnet.runner import DotnetRunner

    return [DotnetRunner()]


@hookimpl
def validate_languages() -> list[Language]:
    return [CSharp()]
