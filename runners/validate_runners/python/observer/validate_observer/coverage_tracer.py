"""Runs coverage.py in this process. The project's settings are applied later, to the report."""

from __future__ import annotations

import atexit
import contextlib
import os
import re
import sys
import warnings
from typing import Any, NoReturn

from .plan import PLAN

_QUIET = ["no-data-collected", "already-imported", "trace-changed", "no-ctracer", "no-sysmon"]


def load(extra_folders: list[str]) -> Any:
    """Import the project's coverage.py, or the one in `extra_folders`."""
    sys.path += extra_folders
    try:
        return __import__("coverage")
    finally:
        sys.path[:] = [folder for folder in sys.path if folder not in extra_folders]


def start() -> None:
    # Safe: what is not measured is uncovered. Tests may start a Python that lacks coverage.py.
    with contextlib.suppress(Exception), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        _save_on_exit(_started(load(PLAN["coverage"]["side"])))


def _started(coverage: Any) -> Any:
    plan = PLAN["coverage"]
    project_config = coverage.Coverage(config_file=plan["settings"] or False).config
    concurrency = [kind for kind in project_config.concurrency or () if kind != "multiprocessing"]
    tracer = coverage.Coverage(
        config_file=False,
        data_file=plan["data"],
        data_suffix=True,
        branch=plan["branch"],
        concurrency=concurrency or None,
        include=[re.sub(r"[][*?]", "?", PLAN["root"]) + "/*"],
        omit=["*/site-packages/*"],
    )
    tracer.config.disable_warnings = _QUIET
    tracer.config.sigterm = getattr(project_config, "sigterm", False)
    if sys.hexversion >= 0x030C0000 and not plan["branch"] and not concurrency:
        tracer.config.core = "sysmon"
    tracer.start()
    return tracer


def _save_on_exit(tracer: Any) -> None:
    real_exit = os._exit

    def save() -> None:
        # Safe: lines that are not saved are uncovered.
        with contextlib.suppress(Exception), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tracer.save()

    def _exit(status: int) -> NoReturn:
        # This is how a forked worker ends.
        save()
        real_exit(status)

    atexit.register(save)
    os._exit = _exit
