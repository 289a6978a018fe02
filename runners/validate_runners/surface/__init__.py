"""Opening the product as its users do."""

from __future__ import annotations

from validate_core.api import Runner, hookimpl, lazy_imports

with lazy_imports():
    from validate_runners.surface import runner


@hookimpl
def validate_runners() -> list[Runner]:
    return [runner.SurfaceRunner()]
