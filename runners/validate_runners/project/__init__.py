"""The `project` runner: the project's own checks that no other runner or tool stands for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from validate_core.api import hookimpl, lazy_imports

if TYPE_CHECKING:
    from validate_core.api import Runner

with lazy_imports():
    from validate_runners.project import runner


@hookimpl
def validate_runners() -> list[Runner]:
    return [runner.ProjectRunner()]
