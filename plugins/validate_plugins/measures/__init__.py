"""The measures that belong to no one tool, with the words by which bars ask for them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from validate_core.api import hookimpl, lazy_imports

with lazy_imports():
    from validate_plugins.measures import builds, coverage, findings, outcomes

if TYPE_CHECKING:
    from validate_core.api import Measure


@hookimpl
def validate_measures() -> list[Measure]:
    return [*outcomes.MEASURES, *coverage.MEASURES, *findings.MEASURES, *builds.MEASURES]
