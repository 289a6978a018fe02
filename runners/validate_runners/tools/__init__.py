"""The definitions of the built-in tools, and the `lint` runner, which runs any defined tool."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from validate_core import api
from validate_core.api import hookimpl, lazy_imports

if TYPE_CHECKING:
    from validate_core.api import Runner, Tool

with lazy_imports():
    from validate_runners.tools import runner


@hookimpl
def validate_runners() -> list[Runner]:
    return [runner.LintRunner()]


@hookimpl
def validate_tools() -> list[Tool]:
    return api.load_tools(Path(__file__).with_name("definitions"))
