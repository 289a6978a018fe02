"""Measures of source code that need no tool: complexity, size, copies, docs, leftovers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from validate_core.api import Runner, hookimpl, lazy_imports

with lazy_imports():
    from validate_runners.source import measures, runner

if TYPE_CHECKING:
    from validate_core.api import Measure


@hookimpl
def validate_runners() -> list[Runner]:
    return [runner.SourceRunner()]


@hookimpl
def validate_measures() -> list[Measure]:
    return list(measures.MEASURES)
