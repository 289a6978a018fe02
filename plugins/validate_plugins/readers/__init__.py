"""Readers of test, coverage and static-analysis reports. See docs/formats.md."""

from collections.abc import Iterable

from validate_core.api import Reader, hookimpl


@hookimpl
def validate_readers() -> Iterable[Reader]:
    from validate_plugins.readers.formats import FORMATS

    return FORMATS
