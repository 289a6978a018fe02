"""`--verbose`: the log records of validate and of its plugins, on standard error."""

from __future__ import annotations

import functools
import logging
import sys

from validate_core.cli.screen import harmless_line
from validate_core.host.entry_points import entry_points


class _StderrHandler(logging.Handler):
    """Writes one masked line for each record."""

    def emit(self, record: logging.LogRecord) -> None:
        try:
            message = self.format(record)
        except Exception:
            # Safe: a plugin's faulty log call costs only its arguments.
            message = str(record.msg)
        # Looked up each time: the live display replaces it with a stream that prints above itself.
        sys.stderr.write(harmless_line(f"[{record.relativeCreated / 1000:6.2f}s] {message}") + "\n")


@functools.cache
def enable() -> None:
    """Show the loggers of our packages and of each plugin's, but not those of libraries."""
    handler = _StderrHandler()
    plugin_packages = {entry.module.partition(".")[0] for entry in entry_points()}
    for package in {"validate_core", *plugin_packages}:
        logger = logging.getLogger(package)
        logger.setLevel(logging.DEBUG)
        logger.addHandler(handler)
        # A handler that a library put on the root logger would not mask secrets.
        logger.propagate = False
