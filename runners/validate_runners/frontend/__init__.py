"""Production builds and browser checks."""

from __future__ import annotations

from validate_core.api import Runner, hookimpl


@hookimpl
def validate_runners() -> list[Runner]:
    from validate_runners.frontend.runner import FrontendRunner

    return [FrontendRunner()]
