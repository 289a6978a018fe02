"""Lighthouse's scores, from 0 to 100: for each category, that of the worst page."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from validate_core.api import CheckError, Evidence, Fault, Job, MissingTool
from validate_runners.common.browser import driver, visits
from validate_runners.common.browser.probe.confinement import chromium_flags
from validate_runners.common.npm import packages
from validate_runners.common.serving import addresses
from validate_runners.frontend import apps, preview
from validate_runners.frontend.planning import SCORES

_CATEGORIES = {score: score.removesuffix("_score").replace("_", "-") for score in SCORES}
_PAGE_ERRORS = ("ERRORED_DOCUMENT_REQUEST", "FAILED_DOCUMENT_REQUEST", "NO_FCP", "NOT_HTML")
_MOST_AUDITS = 5


def run(job: Job) -> Evidence:
    package = packages.package_at(job.settings.tree, job.check.cwd)
    hint = f"run `{apps.install_command(job, package, 'lighthouse')}`"
    program = job.find_tool("lighthouse", search_path=apps.environment(job).get("PATH"), hint=hint)
    asked = [score for score in SCORES if score in job.settings.wanted] or list(SCORES)
    surface = preview.surface_of(job)
    with preview.serving(job, surface) as product:
        request = visits.request_for(product.target, surface.must_open, with_home=True)
        urls = list(dict.fromkeys(page.url or request.home for page in request.pages))
        variables = {"CHROME_PATH": str(_confined_chromium(job, request.home))}
        reports = {url: _report(job, program, url, asked, variables) for url in urls}
    job.reproduce = f"validate run --only {job.check.check_id}"
    measures, notes = {}, []
    for score in asked:
        category = _CATEGORIES[score]
        by_page = {url: _score(report, category, url) for url, report in reports.items()}
        worst = min(by_page, key=by_page.__getitem__)
        measures[score] = by_page[worst]
        if lost := _worst_audits(reports[worst], category):
            # Safe: the score is a measure, and its bar blocks.
            headline = f"{category} is {by_page[worst]} on {_path(worst)}"
            notes.append(Fault(f"{headline}; it loses points for: {lost}", rule=score))
    summary = ", ".join(f"{_CATEGORIES[score]} {value}" for score, value in measures.items())
    return Evidence(measures=measures, notes=tuple(notes), examined=summary)


def missing_tools(job: Job) -> Iterator[MissingTool]:
    yield from apps.missing_program(job, "lighthouse", "lighthouse")
    yield from (tool for tool in driver.missing_tools(job) if tool.name == "chromium")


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


def _report(
    job: Job, program: str, url: str, asked: list[str], variables: dict[str, str]
) -> dict[str, Any]:
    file = job.out / "lighthouse.json"
    file.unlink(missing_ok=True)
    command = [program, url, "--quiet", "--no-enable-error-reporting", "--output=json"]
    command += [f"--output-path={file}", "--disable-full-page-screenshot"]
    command += [f"--only-categories={','.join(_CATEGORIES[score] for score in asked)}"]
    if job.check.options.get("preset") == "desktop":
        command.append("--preset=desktop")
    outcome = job.run(command, env=variables)
    try:
        report: dict[str, Any] = json.loads(file.read_bytes())
    except (OSError, ValueError):
        message = f"Lighthouse wrote no report (exit {outcome.exit})\n{outcome.tail()}"
        raise CheckError(message) from None
    if error := report.get("runtimeError"):
        message = f"Lighthouse could not score {_path(url)}: {error['code']}\n{error['message']}"
        raise CheckError(message, cause="code" if error["code"] in _PAGE_ERRORS else "environment")
    if outcome.exit:
        raise CheckError(f"Lighthouse ended with exit {outcome.exit}\n{outcome.tail()}")
    shown = report.get("finalDisplayedUrl") or report.get("finalUrl", "")
    if not addresses.is_acceptable_redirect(url, shown):
        message = f"{_path(url)} redirects to {_path(shown)}, so the scores are another page's"
        raise CheckError(message, cause="code")
    return report


def _score(report: dict[str, Any], category: str, url: str) -> int:
    score = report["categories"].get(category, {}).get("score")
    if score is None:
        raise CheckError(f"Lighthouse gave no {category} score for {_path(url)}")
    # It has two decimals, so this only undoes floating point.
    return round(float(score) * 100)


def _worst_audits(report: dict[str, Any], category: str) -> str:
    """Return the titles of the audits that cost `category` the most points."""
    losses = []
    for reference in report["categories"][category]["auditRefs"]:
        audit = report["audits"][reference["id"]]
        if audit.get("score") is not None and (lost := reference["weight"] * (1 - audit["score"])):
            losses.append((lost, f"{audit['title']} {audit.get('displayValue', '')}".strip()))
    losses.sort(key=lambda loss: -loss[0])
    return "; ".join(title for _, title in losses[:_MOST_AUDITS])


def _path(url: str) -> str:
    return "/" + url.partition("://")[2].partition("/")[2]
