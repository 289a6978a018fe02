"""What happens as each interpreter starts."""

from __future__ import annotations

import os
import sys

from . import imports, reads
from .plan import PLAN, VACANT, offer_plugin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def start(customize: Callable[[], None]) -> None:
    """`customize` runs the environment's own `sitecustomize`."""
    reads.start()
    imports.install()
    if PLAN["coverage"]:
        from . import measure

        measure.start()
    if VACANT in os.environ:
        offer_plugin()
        if PLAN["record_reach"]:
            from . import reach

            reach.start()
        if PLAN["watch_unittest"]:
            from . import unit

            unit.watch()
    customize()
    # Last, so that a project needn't be installed, yet hides nothing that is.
    sys.path += [folder for folder in PLAN["source_roots"] if folder not in sys.path]
