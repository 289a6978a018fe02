"""What happens as each interpreter starts."""

from __future__ import annotations

import os
import sys

from . import imports, reads
from .plan import PLAN, SESSION_VARIABLE, enable_plugin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def start(customize: Callable[[], None]) -> None:
    """Install the observer. `customize` runs the environment's own `sitecustomize`."""
    reads.start()
    imports.install()
    if PLAN["coverage"]:
        from . import coverage_tracer

        coverage_tracer.start()
    if SESSION_VARIABLE in os.environ:
        enable_plugin()
        if PLAN["record_reach"]:
            from . import function_tracer

            function_tracer.start()
        if PLAN["watch_unittest"]:
            from . import unittest_runner

            unittest_runner.watch()
    customize()
    # Last, so that a project needn't be installed, yet hides nothing that is.
    sys.path += [folder for folder in PLAN["source_roots"] if folder not in sys.path]
