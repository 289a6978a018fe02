"""Finds stale paths in code spans and shell examples.

Most paths that name no file are about the reader's project, so each rule asks for more evidence.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from validate_core.api import Diagnostic, folder_of, join_path
from validate_plugins.docs.pages import CodeSpan, Page
from validate_plugins.docs.project import ProjectFiles

_PATH = re.compile(r"(?:\./)?([\w.@+-]+(?:/[\w.@+-]+)*/?)(?::[\w:.-]+|#L\d+(?:-L\d+)?)?")
_FILE = re.compile(r"[^/.]\.[A-Za-z]\w{0,9}$")
_SHELLS = ("sh", "bash", "shell", "console", "zsh")
_RUNS_A_FILE = re.compile(
    r"(?:\$ )?(?:(?:python3?|node|bash|sh|source|pytest|ruby|pip3? install -r) +|(?=\./))(\S+)"
)
_PLACEHOLDER = re.compile(
    r"(^|[/_.-])(foo|bar|baz|my\w*|your\w*|some\w*|example|sample|name|xxx+|path|file\d?|[a-z])"
    r"([/_.-]|$)|\.\.\.|YYYY|NNN",
    re.IGNORECASE,
)
# Any project may have one, so a page that names it may mean the reader's.
_CONVENTIONAL = re.compile(
    r"(^|/)(\.[^/]+|(setup|conftest|__\w+__|main|app|index|server|config|settings|utils?|cli"
    r"|manage|test|plugin|client|models?|types)\.\w+|[^/]+\.config\.\w+"
    r"|[^/]+\.(json|ya?ml|toml|ini|cfg|txt|lock|xml|html|gradle|mod)|[A-Z]+\.md)$"
)


def missing(pages: Sequence[Page], project: ProjectFiles) -> Iterator[Diagnostic]:
    absent = {page: list(_absent_mentions(page, project)) for page in pages}
    outputs = project.ignored(
        path for page in pages for name, _ in absent[page] for path in _candidates(name, page)
    )
    for page in pages:
        mentions = [(n, s) for n, s in absent[page] if outputs.isdisjoint(_candidates(n, page))]
        # One "create this file" speaks for every mention on the page.
        doubtful = {name for name, span in mentions if span.is_hedged}
        is_ours = _is_about_this_project(page, project, {name for name, _ in mentions})
        for name, span in mentions:
            if span.is_past:
                continue
            if deleted := _former_path(name, page, project, name in doubtful):
                message = f"`{name}` no longer exists{_relocation_hint(deleted, project)}"
                yield page.diagnostic("missing-path", span.line, name, message)
            elif is_ours and name not in doubtful and _belongs_here(name, page, project):
                yield page.diagnostic("missing-path", span.line, name, f"`{name}` does not exist")


def _mentions(page: Page) -> Iterator[tuple[str, CodeSpan]]:
    """Yield each path that the page names, with its code span or line of an example."""
    spans = list(page.spans)
    for fence, lead_in in page.examples:
        if fence.language in _SHELLS:
            for number, text in enumerate(fence.content.split("\n"), fence.line + 1):
                spans.append(CodeSpan(text.strip(), number, "", lead_in))
    for span in spans:
        run = _RUNS_A_FILE.match(span.code)
        path = _PATH.fullmatch(run[1] if run else span.code)
        if path and ("/" in path[1] or _FILE.search(path[1])):
            yield path[1], span


def _absent_mentions(page: Page, project: ProjectFiles) -> Iterator[tuple[str, CodeSpan]]:
    return ((name, span) for name, span in _mentions(page) if not _exists(name, page, project))


def _candidates(name: str, page: Page) -> tuple[str, str]:
    """Return the path read from the root, and read from the page's folder."""
    return join_path(".", name), join_path(folder_of(page.path), name)


def _exists(name: str, page: Page, project: ProjectFiles) -> bool:
    return any(map(project.has, _candidates(name, page))) or project.has_ending(name.rstrip("/"))


def _former_path(name: str, page: Page, project: ProjectFiles, is_doubtful: bool) -> str | None:
    """Return the deleted path that `name` stood for, unless it may be the reader's file."""
    is_bare = "/" not in name.rstrip("/")
    is_common = bool(_CONVENTIONAL.search(name) or _PLACEHOLDER.search(name) or name[-1] == "/")
    if is_common and is_doubtful and (is_bare or name.startswith(("src/", "tests/", "."))):
        return None
    if is_bare and ((is_common and name[-1] != "/") or name in project.code):
        return None
    if found := next(filter(project.deleted.__contains__, _candidates(name, page)), None):
        return found
    if is_common or (is_bare and name in page.example_text):
        return None
    return min((path for path in project.deleted if path.endswith(f"/{name}")), default=None)


def _belongs_here(name: str, page: Page, project: ProjectFiles) -> bool:
    """Return whether a path that never existed is in our folders, and named by no code."""
    if "/" not in name or not _FILE.search(name) or _PLACEHOLDER.search(name) or name[0] == ".":
        return False
    top = name.partition("/")[0]
    if not any(folder in project.folders for folder in _candidates(top, page)):
        return False
    titled = re.search(rf"(#|//|=|>|touch) *[\"']?{re.escape(name)}", page.example_text)
    return not titled and name not in project.code


def _is_about_this_project(page: Page, project: ProjectFiles, absent: set[str]) -> bool:
    """Return False for a page that names many files in folders that we never had."""
    nested = {name for name, _ in _mentions(page) if "/" in name and _FILE.search(name)}
    tops = {name: _candidates(name.partition("/")[0], page) for name in nested & absent}
    elsewhere = [name for name, top in tops.items() if project.folders.isdisjoint(top)]
    return len(elsewhere) < 2 or len(elsewhere) < len(nested - absent)


def _relocation_hint(deleted: str, project: ProjectFiles) -> str:
    same_name = project.tree.ending_in(deleted.rpartition("/")[2])
    return f"; there is a {same_name[0]}" if len(same_name) == 1 else ""
