"""Measures of source code that need no tool: complexity, size, copies, unused code and docs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from validate_core.api import hookimpl, lazy_imports

with lazy_imports():
    from validate_runners.source import measures

if TYPE_CHECKING:
    from validate_core.api import Measure


@hookimpl
def validate_measures() -> list[Measure]:
    return list(measures.MEASURES)
