"""Applies every rule to every page."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence

from validate_core.api import Diagnostic, Evidence, InputError, Job, Repository, is_within, programs
from validate_plugins.docs import examples, links, modules, paths, symbols, versions
from validate_plugins.docs.pages import PageCache, is_page
from validate_plugins.docs.project import ProjectFiles, is_vendored_or_test


def inspect(project: ProjectFiles, within: Sequence[str] = ()) -> tuple[int, list[Diagnostic]]:
    """Return the number of pages that were read, and what is stale in them."""
    places = within or ["."]
    names = [
        path
        for path in project.tree.files
        if is_page(path)
        and not project.is_link(path)
        and any(
            is_within(path, p) and not is_vendored_or_test(path.removeprefix(p + "/"))
            for p in places
        )
    ]
    names += [path for path in within if path not in names and (project.root / path).is_file()]
    if not names:
        raise InputError(f"there is no markdown page to check in {', '.join(within) or 'the tree'}")
    page_cache = PageCache(project)
    pages = [page_cache.page(name) for name in names]
    current = [page for page in pages if not page.is_historical]
    found = [
        *links.broken(pages, page_cache, project),
        *paths.missing(current, project),
        *symbols.missing(current, project),
        *examples.unparsable(current),
        *versions.disagreeing(current, project),
    ]
    ignored_lines = {f"{page.path}:{line}" for page in pages for line in page.ignored_lines}
    found = [
        diagnostic
        for diagnostic in dict.fromkeys(found)
        if str(diagnostic.place) not in ignored_lines
    ]
    found.sort(
        key=lambda diagnostic: (
            (diagnostic.place.path, diagnostic.place.line or 0) if diagnostic.place else ()
        )
    )
    if places == ["."]:
        found += modules.unmentioned(pages, project)
    return len(pages), found


def run_check(job: Job) -> Evidence:
    """Run the `docs` check. As with any static check, only what the change brought will block."""
    folder = job.check.cwd
    job.command = job.reproduce = (
        "validate docs" if folder == "." else f"validate docs {shlex.quote(folder)}"
    )
    project = ProjectFiles.of(
        Repository.containing(job.settings.root), job.settings.change.base or "HEAD"
    )
    pages, found = inspect(project, [folder])
    for diagnostic in found:
        job.log(re.sub(r"\s+", " ", f"{diagnostic.place}: {diagnostic.rule}: {diagnostic.message}"))
    blocking = tuple(diagnostic for diagnostic in found if diagnostic.severity != "note")
    return Evidence(diagnostics=blocking, examined=programs.plural(pages, "page"))
