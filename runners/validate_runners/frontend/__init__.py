"""Production builds and browser checks."""

from __future__ import annotations

from validate_core.api import Runner, hookimpl, lazy_imports

with lazy_imports():
    from validate_runners.frontend import runner

#: The names of Playwright Test's settings file.
TEST_CONFIGS = tuple(f"playwright.config.{end}" for end in ("ts", "js", "mts", "mjs", "cts", "cjs"))


@hookimpl
def validate_runners() -> list[Runner]:
    return [runner.FrontendRunner()]
