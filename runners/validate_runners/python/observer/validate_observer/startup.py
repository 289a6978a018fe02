"""Imported once, as the interpreter starts."""

import os

from . import imports
from .plan import PLAN, VACANT

imports.install()
if PLAN["coverage"]:
    from . import measure

    measure.start()
if PLAN["watch_unittest"] and VACANT in os.environ:
    from . import unit

    unit.watch()
