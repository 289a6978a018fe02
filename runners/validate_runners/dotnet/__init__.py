""".NET solutions and projects: building, tests, coverage, warnings, layout and packages."""

from __future__ import annotations

from validate_core.api import Language, Runner, hookimpl, lazy_imports
from validate_runners.dotnet.language import CSharp

with lazy_imports():
    from validate_runners.dotnet import runner


@hookimpl
def validate_runners() -> list[Runner]:
    return [runner.DotnetRunner()]


@hookimpl
def validate_languages() -> list[Language]:
    return [CSharp()]
