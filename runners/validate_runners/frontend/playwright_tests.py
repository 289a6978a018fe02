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
  chromium.launch().then((browser) => browser.close(), (error) => console.log(error.message));
"""
_UPDATE_MODES_SINCE = (1, 50)


def run(job: Job) -> Evidence:
    program = packages.require_program(job, apps.package_of(job), "playwright")
    report = job.out / "playwright.json"
    command = [str(program), "test", "--reporter=list,json", "--forbid-only"]
    command += [f"--output={job.out / 'results'}", *_snapshot_options(job)]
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
        message = f"Playwright Test wrote no report (exit {outcome.exit})\n{outcome.tail()}"
        raise CheckError(message, cause="code") from None
    evidence = playwright_report.read(job, content)
    for test in evidence.tests or ():
        if test.failed and (missing := _NO_BROWSER.search(test.detail)):
            hint = job.from_root("npx playwright install")
            raise CheckError(f"Playwright lacks {Path(missing[1]).name}; run `{hint}`")
    return replace(evidence, exit=outcome.exit)


def missing_tools(job: Job) -> Iterator[MissingTool]:
    missing = list(apps.missing_program(job, "playwright", "@playwright/test"))
    yield from missing
    if not missing and not driver.system_chromium(job) and _absent_browsers(job, {}):
        yield MissingTool("chromium", job.from_root("npx playwright install chromium"))


def _snapshot_options(job: Job) -> list[str]:
    """Keep a missing snapshot from being written, as the next run would pass against it."""
    version = installed.version(job, apps.package_of(job), "@playwright/test")
    if version and version < _UPDATE_MODES_SINCE:
        return []
    return ["--update-snapshots=none"]


def _absent_browsers(job: Job, variables: dict[str, str]) -> list[Path]:
    """Return the files that Playwright would start as Chromium, if it has downloaded none."""
    # Safe: if this fails the system's browser is not used, and a test that finds none is an error.
    output = job.ask(["node", "-e", _LAUNCH], env=variables).text
    headless = _NO_BROWSER.search(output)
    return [Path(output.partition("\n")[0]), Path(headless[1].strip())] if headless else []


def _system_browser(job: Job) -> dict[str, str]:
    """Return variables that lead Playwright to the system's Chromium, if it has none."""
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
