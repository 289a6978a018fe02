"""The built-in analyses. See docs/api/analyses.md."""

from __future__ import annotations

from collections.abc import Iterable

from validate_core.api import Analysis, hookimpl, lazy_imports

with lazy_imports():
    from validate_plugins.analyses import new_tests


@hookimpl
def validate_analyses() -> Iterable[Analysis]:
    return [new_tests.NewTests()]
