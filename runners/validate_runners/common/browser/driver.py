"""Finding Playwright and a Chromium, and running the probe that drives them."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Iterator
from pathlib import Path

from validate_core.api import CheckError, Job, MissingTool, read_record, write_json
from validate_runners.common.browser.probe.messages import FROZEN, ProbeReport, ProbeRequest

SETTING = "VALIDATE_CHROMIUM"
_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_MACOS = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
_PLAYWRIGHT = MissingTool("playwright", f"{sys.executable} -m pip install playwright")
_CHROMIUM = MissingTool("chromium", f"{sys.executable} -m playwright install chromium")
_PROBE = (sys.executable, "-P", "-m", "validate_runners.common.browser.probe")


def system_chromium(job: Job) -> str | None:
    """Return the Chromium that the setting names, else one on the PATH."""
    if not (named := job.env.get(SETTING)):
        return job.which(*_NAMES, _MACOS)
    if not (found := job.which(named)):
        raise CheckError(f"{SETTING} names `{named}`, which is no program")
    return found


def any_chromium(job: Job) -> str | None:
    """Return the system's Chromium, else the one that Playwright has downloaded."""
    if found := system_chromium(job):
        return found
    own = job.ask([*_PROBE, "--own-browser"], cwd=job.out)
    return own.text if not own.exit and Path(own.text).is_file() else None


def missing_tools(job: Job) -> Iterator[MissingTool]:
    if not importlib.util.find_spec("playwright"):
        yield _PLAYWRIGHT
    try:
        if not any_chromium(job):
            yield _CHROMIUM
    except CheckError as error:
        yield MissingTool("chromium", f"unset {SETTING}  # {error}")


def require(job: Job) -> str:
    """Return the Chromium to drive, or raise CheckError with the command that installs it."""
    missing = _PLAYWRIGHT
    if importlib.util.find_spec("playwright"):
        if chromium := any_chromium(job):
            return chromium
        missing = _CHROMIUM
    raise CheckError(f"no page can be opened without {missing.name}; run `{missing.install}`")


def run_probe(job: Job, request: ProbeRequest) -> ProbeReport:
    """Open the pages in a process of its own, which the host can end like any other."""
    write_json(job.out / "request.json", request)
    outcome = job.run([*_PROBE, require(job)], cwd=job.out)
    if outcome.exit == FROZEN:
        raise CheckError(outcome.tail(1), cause="code")
    if outcome.exit or not (job.out / "report.json").is_file():
        raise CheckError(f"the browser could not be driven (exit {outcome.exit})\n{outcome.tail()}")
    return read_record(job.out / "report.json", ProbeReport)
