"""axe-core on each page, once the page has really opened."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from validate_core.api import (
    CheckError,
    Diagnostic,
    Evidence,
    Fault,
    Job,
    Location,
    MissingTool,
    looks_like_test,
    programs,
)
from validate_runners.common.browser import driver
from validate_runners.common.browser.probe.messages import Violation, Visit
from validate_runners.common.browser.visits import faults_of, request_for
from validate_runners.common.npm import packages
from validate_runners.frontend import apps, preview
from validate_runners.frontend.measures import AXE_TAGS

_MARKUP = (".html", ".jsx", ".tsx", ".js", ".ts", ".vue", ".svelte", ".astro", ".jinja", ".j2")
_ATTRIBUTE = re.compile(r'\s([\w-]+)="([^"]+)"')
# What a bundler makes up: hashes in file names, scoped styles, generated ids.
_GENERATED = re.compile(r' (data-v-\w+|_ng\w+-[\w-]+|class|style)="[^"]*"|[-.][\w-]{8}(?=\.\w+")')


def run(job: Job) -> Evidence:
    driver.require(job)
    script = _axe_script(job)
    if not script and job.install():
        script = _axe_script(job)
    if not script:
        raise CheckError(f"axe-core is not installed; run `{_install_command(job)}`")
    surface = preview.surface_of(job)
    tags = tuple(re.findall(r"[\w.-]+", job.check.options.get("tags") or AXE_TAGS["a11y_errors"]))
    with preview.serving(job, surface) as product:
        request = request_for(product.target, surface.must_open, with_home=True)
        visits = driver.run_probe(job, replace(request, axe=str(script), axe_tags=tags)).visits
        errors = [fault for visit in visits for fault in faults_of(job, visit, product)]
    job.command = f"axe.run({{runOnly: {list(tags)}}})"
    job.reproduce = f"validate run --only {job.check.check_id}"
    errors += [
        Fault(f"{visit.name}: no rule tagged {' or '.join(tags)} applies to the page")
        for visit in visits
        if not (visit.problems or visit.rules_applied)
    ]
    diagnostics = tuple(_diagnostics(job, visits))
    return Evidence(
        # As a linter's: by this, a row that axe-core must pass sees old violations too.
        exit=int(bool(diagnostics)),
        diagnostics=diagnostics,
        errors=tuple(errors),
        examined=programs.plural(len(visits), "page"),
    )


def missing_tools(job: Job) -> Iterator[MissingTool]:
    yield from driver.missing_tools(job)
    if not _axe_script(job):
        yield MissingTool("axe-core", _install_command(job))


def _install_command(job: Job) -> str:
    package = packages.package_at(job.settings.tree, job.check.cwd)
    return apps.install_command(job, package, "axe-core")


def _axe_script(job: Job) -> Path | None:
    """Return the work tree's axe-core, even in a copy, so that the base meets the same rules."""
    folder = job.settings.origin / job.check.cwd
    for each in (folder, *folder.parents):
        for name in ("axe-core", ".pnpm/node_modules/axe-core"):
            if (script := each / "node_modules" / name / "axe.min.js").is_file():
                return script
    return None


def _diagnostics(job: Job, visits: tuple[Visit, ...]) -> Iterator[Diagnostic]:
    """Yield each violation once, even of an element that several pages share."""
    found: dict[Violation, list[str]] = {}
    for visit in visits:
        for violation in visit.violations:
            found.setdefault(violation, []).append(visit.name)
    tree = job.settings.tree
    files = [path for path in tree.under(job.check.cwd, *_MARKUP) if not looks_like_test(path)]
    sources = {path: tree.read_source(path).replace("'", '"') for path in files if found}
    for violation, names in found.items():
        yield Diagnostic(
            violation.rule,
            f"{violation.help}: `{violation.selector}` on {', '.join(names)}\n"
            + violation.html[:300],
            _place(violation.html, sources),
            "error" if violation.impact in ("critical", "serious") else "warning",
            content=_GENERATED.sub("", violation.html),
        )


def _place(html: str, sources: dict[str, str]) -> Location | None:
    """Return the line that made an element, if only one can have: axe-core knows no source."""
    opening = html[: html.find(">") + 1]
    tag = re.split(r"[\s>]", opening)[0]
    attributes = [f'{name}="{value}"' for name, value in _ATTRIBUTE.findall(opening)]
    for needle in (html, opening, *attributes, tag):
        holders = [path for path, text in sources.items() if needle in text and tag in text]
        if len(holders) == 1 and (text := sources[holders[0]]).count(needle) == 1:
            return Location(holders[0], text.count("\n", 0, text.index(needle)) + 1)
    return None
