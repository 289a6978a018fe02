"""The report files of a run. See docs/reports.md."""

from collections.abc import Iterable

from validate_core.api import Reporter, hookimpl


@hookimpl
def validate_reporters() -> Iterable[Reporter]:
    from validate_plugins.reporters.files import REPORTERS

    return REPORTERS
