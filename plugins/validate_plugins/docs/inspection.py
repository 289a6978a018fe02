"""Every rule over every page."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence

from validate_core.api import Diagnostic, Evidence, InputError, Job, Repository, is_within
from validate_plugins.docs import examples, links, modules, paths, symbols, versions
from validate_plugins.docs.pages import Shelf, is_page
from validate_plugins.docs.project import Project, is_foreign


def inspect(project: Project, within: Sequence[str] = ()) -> tuple[int, list[Diagnostic]]:
    """How many pages were read, and what is stale in them."""
    places = within or ["."]
    names = [
        path
        for path in project.tree.files
        if is_page(path)
        and not project.is_link(path)
        and any(is_within(path, p) and not is_foreign(path.removeprefix(p + "/")) for p in places)
    ]
    names += [path for path in within if path not in names and (project.root / path).is_file()]
    if not names:
        raise InputError(f"there is no markdown page to check in {', '.join(within) or 'the tree'}")
    shelf = Shelf(project)
    pages = [shelf.page(name) for name in names]
    current = [page for page in pages if not page.is_record]
    found = [
        *links.broken(pages, shelf, project),
        *paths.missing(current, project),
        *symbols.missing(current, project),
        *examples.unparsable(current),
        *versions.disagreeing(current, project),
    ]
    silenced = {f"{page.path}:{line}" for page in pages for line in page.silenced}
    found = [stale for stale in dict.fromkeys(found) if str(stale.place) not in silenced]
    found.sort(key=lambda stale: (stale.place.path, stale.place.line or 0) if stale.place else ())
    if places == ["."]:
        found += modules.unmentioned(pages, project)
    return len(pages), found


def run_check(job: Job) -> Evidence:
    """As with any static check, the host blocks on the findings that the change brought."""
    folder = job.check.cwd
    job.command = job.reproduce = "validate docs" + f" {shlex.quote(folder)}" * (folder != ".")
    project = Project.of(
        Repository.containing(job.settings.root), job.settings.change.base or "HEAD"
    )
    pages, found = inspect(project, [folder])
    for stale in found:
        job.log(re.sub(r"\s+", " ", f"{stale.place}: {stale.rule}: {stale.message}"))
    blocking = tuple(stale for stale in found if stale.severity != "note")
    return Evidence(diagnostics=blocking, examined=f"{pages} page{'s' * (pages != 1)}")
