"""The report files of a run. See docs/reports.md."""

from collections.abc import Iterable

from validate_core.api import Reporter, hookimpl, lazy_imports

with lazy_imports():
    from validate_plugins.reporters import files


@hookimpl
def validate_reporters() -> Iterable[Reporter]:
    return files.REPORTERS
