"""Production builds and browser checks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from validate_core.api import Runner, hookimpl, lazy_imports

with lazy_imports():
    from validate_runners.frontend import measures, runner

if TYPE_CHECKING:
    from validate_core.api import Measure

#: The names of Playwright Test's settings file.
TEST_CONFIGS = tuple(f"playwright.config.{end}" for end in ("ts", "js", "mts", "mjs", "cts", "cjs"))
#: The names of Lighthouse CI's settings file, in the order in which it looks for them.
LIGHTHOUSE_CONFIGS = tuple(
    f"{dot}lighthouserc.{end}" for end in ("cjs", "js", "json", "yml", "yaml") for dot in (".", "")
)


@hookimpl
def validate_runners() -> list[Runner]:
    return [runner.FrontendRunner()]


@hookimpl
def validate_measures() -> list[Measure]:
    return list(measures.MEASURES)
