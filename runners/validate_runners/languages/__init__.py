"""The languages that have no runner. Knowing them tells when their tests were not run."""

from __future__ import annotations

from validate_core.api import Language, hookimpl, lazy_imports

with lazy_imports():
    from validate_runners.languages import c, others


@hookimpl
def validate_languages() -> list[Language]:
    return [c.C(), *others.LANGUAGES]
