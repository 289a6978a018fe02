"""Readers of test, coverage and static-analysis reports. See docs/formats.md."""

from collections.abc import Iterable

from validate_core.api import Reader, hookimpl, lazy_imports

with lazy_imports():
    from validate_plugins.readers import formats


@hookimpl
def validate_readers() -> Iterable[Reader]:
    return formats.FORMATS
