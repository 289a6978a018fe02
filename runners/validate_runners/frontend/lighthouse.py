"""Runs Lighthouse on each page, for the scores and metrics that bars ask for."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from validate_core.api import CheckError, Evidence, Job, Location, MissingTool, join_path
from validate_runners.common.browser import driver
from validate_runners.common.browser.probe.confinement import chromium_flags
from validate_runners.common.npm import packages
from validate_runners.common.serving import addresses
from validate_runners.frontend import (
    apps,
    lighthouse_assertions,
    lighthouse_reports,
    lighthouse_site,
    lighthouserc,
)
from validate_runners.frontend.lighthouse_reports import Report, path_of
from validate_runners.frontend.lighthouserc import Config
from validate_runners.frontend.page_measures import ASSERTIONS, OF_PAGES, SCORES

_PAGE_ERRORS = ("ERRORED_DOCUMENT_REQUEST", "FAILED_DOCUMENT_REQUEST", "NO_FCP", "NOT_HTML")
_OF_DEVICE = (
    *("preset", "configPath", "formFactor"),
    *("screenEmulation", "emulatedUserAgent", "throttling"),
)


def run(job: Job) -> Evidence:
    program = _program(job)
    config = lighthouserc.read(job)
    asked = [name for name in job.check.provides if name in job.settings.wanted] or list(SCORES)
    usual = job.check.options.get("preset") or _device_of(config)
    by_device: dict[str, list[str]] = {}
    for name in asked:
        by_device.setdefault(OF_PAGES.get(name, ("", ""))[1] or usual, []).append(name)
    evidence, place = Evidence(), _place(job, config)
    with lighthouse_site.serving(job, config) as urls:
        variables = {"CHROME_PATH": str(_confined_chromium(job, urls[0]))}
        for device, names in by_device.items():
            command = [*program, f"--cli-flags-path={_flags_file(job, config, device, names)}"]
            runs = {
                url: [_report(job, command, url, variables) for _ in range(config.runs)]
                for url in urls
            }
            for name in names:
                if name == ASSERTIONS:
                    reports = (report for its in runs.values() for report in its)
                    evidence += lighthouse_assertions.measure(job, config, reports)
                else:
                    evidence += lighthouse_reports.measure(name, runs, place)
    job.reproduce = f"validate run --only {job.check.check_id}"
    scores = (f"{SCORES.get(name, name)} {value}" for name, value in evidence.measures.items())
    pages = f"{', '.join(map(path_of, urls))} on {' and '.join(by_device)}"
    return replace(evidence, examined=", ".join(scores) or pages)


def missing_tools(job: Job) -> Iterator[MissingTool]:
    if not _inside_lhci(job):
        yield from apps.missing_program(job, "lighthouse", "lighthouse")
    yield from (tool for tool in driver.missing_tools(job) if tool.name == "chromium")


def _program(job: Job) -> list[str]:
    if not job.check.tool_bins and (script := _inside_lhci(job)):
        return ["node", str(script)]
    package = packages.package_at(job.settings.tree, job.check.cwd)
    hint = f"run `{apps.install_command(job, package, 'lighthouse')}`"
    return [job.find_tool("lighthouse", search_path=apps.search_path(job), hint=hint)]


def _inside_lhci(job: Job) -> Path | None:
    """Return the Lighthouse that Lighthouse CI brings, if the project has no other."""
    search_path = apps.search_path(job)
    lhci = job.which("lhci", search_path=search_path)
    if not lhci or job.which("lighthouse", search_path=search_path):
        return None
    # pnpm's programs are scripts, and no links into their package.
    homes = (Path(lhci).resolve(), (Path(lhci).parents[1] / "@lhci/cli").resolve() / "src")
    scripts = (up / "node_modules/lighthouse/cli/index.js" for each in homes for up in each.parents)
    return next(filter(Path.is_file, scripts), None)


def _device_of(config: Config) -> str:
    stated = (config.settings.get("preset"), config.settings.get("formFactor"))
    return "desktop" if "desktop" in stated else "mobile"


def _place(job: Job, config: Config) -> Location:
    """Return the file that stands for the site in a citation."""
    paths = (config.path, *(join_path(job.check.cwd, n) for n in ("index.html", "package.json")))
    return Location(next((path for path in paths if path in job.settings.tree), job.check.cwd))


def _flags_file(job: Job, config: Config, device: str, names: list[str]) -> Path:
    """Write the team's settings, for `device` and for the categories that `names` need."""
    flags: dict[str, Any] = dict(config.settings)
    if device != _device_of(config):
        flags = {key: value for key, value in flags.items() if key not in _OF_DEVICE}
        flags |= {"preset": "desktop"} if device == "desktop" else {}
    # An assertion may be about any audit.
    if not (ASSERTIONS in names and config.assertions):
        bases = (OF_PAGES.get(name, ("", ""))[0] for name in names)
        flags["onlyCategories"] = sorted({SCORES.get(base, "performance") for base in bases})
    file = job.out / "flags.json"
    file.write_text(json.dumps(flags, default=str))
    return file


def _confined_chromium(job: Job, home: str) -> Path:
    """Write a wrapper script, as some versions split a `--chrome-flags` value at its spaces."""
    chromium = driver.any_chromium(job)
    if not chromium:
        raise CheckError(f"Lighthouse needs a Chromium: install one, or set {driver.SETTING}")
    flags = [*chromium_flags(home), "--headless", "--ignore-certificate-errors"]
    if os.geteuid() == 0:
        flags.append("--no-sandbox")
    script = job.out / "chromium"
    script.write_text(f'#!/bin/sh\nexec {shlex.join([chromium, *flags])} "$@"\n')
    script.chmod(0o755)
    return script


def _report(job: Job, program: list[str], url: str, variables: dict[str, str]) -> Report:
    file = job.out / "lighthouse.json"
    file.unlink(missing_ok=True)
    command = [*program, url, "--quiet", "--no-enable-error-reporting", "--output=json"]
    command += [f"--output-path={file}", "--disable-full-page-screenshot"]
    outcome = job.run(command, env=variables)
    try:
        report: Report = json.loads(file.read_bytes())
    except (OSError, ValueError):
        message = f"Lighthouse wrote no report (exit {outcome.exit})\n{outcome.tail()}"
        raise CheckError(message) from None
    if error := report.get("runtimeError"):
        message = f"Lighthouse could not score {path_of(url)}: {error['code']}\n{error['message']}"
        raise CheckError(message, cause="code" if error["code"] in _PAGE_ERRORS else "environment")
    if outcome.exit:
        raise CheckError(f"Lighthouse ended with exit {outcome.exit}\n{outcome.tail()}")
    shown = report.get("finalDisplayedUrl") or report.get("finalUrl", "")
    if not addresses.is_acceptable_redirect(url, shown):
        message = f"{path_of(url)} redirects to {path_of(shown)}, so the scores are another page's"
        raise CheckError(message, cause="code")
    return report
