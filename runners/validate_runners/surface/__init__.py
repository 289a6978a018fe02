"""Opening the product as its users do."""

from __future__ import annotations

from validate_core.api import Runner, hookimpl


@hookimpl
def validate_runners() -> list[Runner]:
    from validate_runners.surface.runner import SurfaceRunner

    return [SurfaceRunner()]
