"""The measures that belong to no one tool, with the words by which bars ask for them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from validate_core.api import hookimpl, lazy_imports

with lazy_imports():
    from validate_plugins.measures import builds, coverage, findings, mutation, outcomes

if TYPE_CHECKING:
    from validate_core.api import Measure


@hookimpl
def validate_measures() -> list[Measure]:
    modules = (outcomes, coverage, findings, builds, mutation)
    return [measure for module in modules for measure in module.MEASURES]
