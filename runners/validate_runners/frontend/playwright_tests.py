"""Running the project's own Playwright Test suite."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from validate_core.api import CheckError, Evidence, Job, MissingTool
from validate_runners.common.browser import driver
from validate_runners.common.npm import installed, packages
from validate_runners.frontend import apps, playwright_report

_BROWSERS = "PLAYWRIGHT_BROWSERS_PATH"
_NO_BROWSER = re.compile(r"Executable doesn't exist at (.+)")
# Each launch names the file that it looks for, which differs with the version and the platform.
_LAUNCH = """
const { chromium } = require(require.resolve("@playwright/test", { paths: [process.cwd()] }));
const own = chromium.executablePath();
console.log(own);
if (!require("fs").existsSync(own))
  chromium.launch().then((browser) => driver.close(), (error) => console.log(error.message));
"""
_UPDATE_MODES_SINCE = (1, 50)


def run(job: Job) -> Evidence:
    program = packages.require_program(job, apps.package_of(job), "playwright")
    report = job.out / "playwright.json"
    command = [str(program), "test", "--reporter=list,json", "--forbid-only"]
    command += [f"--output={job.out / 'results'}", *_keeping_snapshots(job)]
    variables = {
        **apps.environment(job),
        **_system_browser(job),
        # The usual config then starts its own server, where it would reuse any on that port.
        "CI": "true",
        "PLAYWRIGHT_JSON_OUTPUT_FILE": str(report),
        "PLAYWRIGHT_JSON_OUTPUT_NAME": str(report),
        "PWDEBUG": None,
        "PW_TEST_CONNECT_WS_ENDPOINT": None,
    }
    outcome = job.run(command, env=variables)
    job.reproduce = job.from_root("npx playwright test --forbid-only")
    try:
        content = json.loads(report.read_bytes())
    except (OSError, ValueError):
        said = f"Playwright Test wrote no report (exit {outcome.exit})\n{outcome.tail()}"
        raise CheckError(said, cause="code") from None
    evidence = playwright_report.read(job, content)
    for test in evidence.tests or ():
        if missing := test.failed and _NO_BROWSER.search(test.detail):
            hint = job.from_root("npx playwright install")
            raise CheckError(f"Playwright lacks {Path(missing[1]).name}; run `{hint}`")
    return replace(evidence, exit=outcome.exit)


def missing_tools(job: Job) -> Iterator[MissingTool]:
    missing = list(apps.missing_program(job, "playwright", "@playwright/test"))
    yield from missing
    if not missing and not driver.system_chromium(job) and _absent_browsers(job, {}):
        yield MissingTool("chromium", job.from_root("npx playwright install chromium"))


def _keeping_snapshots(job: Job) -> list[str]:
    """By default a missing snapshot is written, and the next run passes against it."""
    version = installed.version(job, apps.package_of(job), "@playwright/test")
    return [] if () < version < _UPDATE_MODES_SINCE else ["--update-snapshots=none"]


def _absent_browsers(job: Job, variables: dict[str, str]) -> list[Path]:
    """The files that Playwright would start as Chromium, if it has downloaded none of them."""
    # Safe: if this fails no browser is lent, and a test that finds none is an error.
    said = job.ask(["node", "-e", _LAUNCH], env=variables).text
    shell = _NO_BROWSER.search(said)
    return [Path(said.partition("\n")[0]), Path(shell[1].strip())] if shell else []


def _system_browser(job: Job) -> dict[str, str]:
    """Where Playwright has no Chromium, a folder in which it finds the system's."""
    chromium = driver.system_chromium(job)
    if not (chromium and _absent_browsers(job, {})):
        return {}
    folder = job.out / "browsers"
    variables = {_BROWSERS: str(folder)}
    for path in set(_absent_browsers(job, variables)):
        if path.is_relative_to(folder):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(chromium)
    job.log(f"Playwright has no Chromium of its own, so {chromium} stands in")
    return variables
