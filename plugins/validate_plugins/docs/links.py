"""Finds broken links to the repository's files and headings. Nothing is fetched."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Sequence

from validate_core.api import Diagnostic, InputError, folder_of, is_within, join_path
from validate_plugins.docs.pages import Page, PageCache, is_page
from validate_plugins.docs.project import ProjectFiles

_NOT_A_PATH = re.compile(
    r"^([a-z][a-z0-9+.-]*:|//|www\.|[~@])|[{}<>$*\[\]…\\]|\.\.\.|path/to/|\S@\w+\.\w+$"
    r"|^[\w.-]+\.(com|org|net|io|dev)(/|$)|^(url|link|todo|tbd)$",
    re.IGNORECASE,
)
_SITE_FILES = (
    *("mkdocs.y*ml", "conf.py", "docusaurus.config.*", "book.toml", "_config.y*ml", "hugo.*"),
    *("astro.config.*", "_sidebar.md", "docfx.json", "zensical.toml"),
)
_PAGE_ENDINGS = (".md", ".mdx", ".markdown", ".rst", ".ipynb", "/index.md", "/README.md")
_NAMED_ANCHOR = re.compile(
    r"""\b(?:id|name)\s*=\s*["']?([^"'\s>]+)|\{:?\s*#([^\s}]+)|^\((\S+)\)=""", re.MULTILINE
)
# Headings that a site's generator will add, or that stand in HTML.
_UNSEEN_HEADINGS = re.compile(
    r"^\s*(:::\s*\w+[.-]\w|::: \w+\n +[:\w]+:|--8<--|\{[%!{]|```\{)|<h[1-6]\b",
    re.MULTILINE,
)
_BUILT_IN_ANCHOR = re.compile(r"(top|readme|L\d+(-L\d+)?|/.*|(user-content-)?fn.*)?")


def broken(
    pages: Sequence[Page], page_cache: PageCache, project: ProjectFiles
) -> Iterator[Diagnostic]:
    missing: list[tuple[str, Diagnostic]] = []
    site = _PublishedSite(project)
    for page in pages:
        if "template" in page.path.lower():
            continue
        for link in page.links:
            if _NOT_A_PATH.search(link.target):
                continue
            name, _, anchor = link.target.partition("#")
            name = name.partition("?")[0]
            path = _resolve(name, page)
            if not project.has(path):
                if not site.may_serve(name, path, page):
                    message = f"the link to `{link.target}` leads nowhere: there is no {path}"
                    diagnostic = page.diagnostic("broken-link", link.line, link.target, message)
                    missing.append((path, diagnostic))
            elif is_page(path) and not _has_anchor(page_cache, path, anchor):
                message = f"the link to `{link.target}` leads nowhere: {path} has no such heading"
                yield page.diagnostic("broken-link", link.line, link.target, message)
    outputs = project.ignored(path for path, _ in missing)
    yield from (diagnostic for path, diagnostic in missing if path not in outputs)


def _resolve(name: str, page: Page) -> str:
    if not name:
        return page.path
    return join_path("." if name.startswith("/") else folder_of(page.path), name.lstrip("/"))


class _PublishedSite:
    """Tells whether a forge or a site generator would serve a link that names no file."""

    def __init__(self, project: ProjectFiles) -> None:
        self._project = project

    def may_serve(self, name: str, path: str, page: Page) -> bool:
        project = self._project
        if is_within(path, "..") or project.has(re.sub(r":\d+(-\d+)?$", "", path)):
            return True
        stem = re.sub(r"(/index)?\.html?$|\.md$", "", path)
        is_address = stem != path.removesuffix(".md") or "." not in path.rpartition("/")[2]
        if is_address and any(project.has(stem + ending) for ending in _PAGE_ENDINGS):
            return True
        if name.startswith("/"):
            return is_address or project.has_ending(path)
        if project.has(join_path(".", name)) and page.path.startswith(".github/"):
            return True
        # A package's README may be written for the link that shows it at the root.
        shown_at = project.links.get(page.path, ())
        if any(project.has(join_path(folder_of(link), name)) for link in shown_at):
            return True
        if not any(is_within(page.path, folder) for folder in self._folders):
            return False
        # A site serves `a/b.md` at `a/b/`, and has pages that no file stands for.
        served = join_path(page.path.rpartition(".")[0], name)
        return is_address or project.has(served)

    @functools.cached_property
    def _folders(self) -> set[str]:
        tree = self._project.tree
        folders = {folder_of(path) for path in tree.named(*_SITE_FILES)}
        folders |= {folder_of(f) for f in self._project.folders if f.endswith(".vitepress")}
        return {"docs" if folder == "." and tree.under("docs") else folder for folder in folders}


def _has_anchor(page_cache: PageCache, path: str, anchor: str) -> bool:
    if _BUILT_IN_ANCHOR.fullmatch(anchor):
        return True
    try:
        anchors = _anchors_of(page_cache.page(path))
    except InputError:
        # Safe: the file is there. A page of the docs that can't be read is an error of its own.
        return True
    anchor = anchor.removeprefix("user-content-")
    # A repeated heading gets a number.
    spellings = {_normalize(anchor), _normalize(re.sub(r"[-_]\d+$", "", anchor))}
    return anchors is None or not spellings.isdisjoint(anchors)


@functools.lru_cache(maxsize=256)
def _anchors_of(page: Page) -> frozenset[str] | None:
    """Return the page's anchors, normalized, or None if they can't all be known."""
    if _UNSEEN_HEADINGS.search(re.sub(r"<h1\b", "", page.text)):
        return None
    titles = [section.title for section in page.sections]
    titles += [re.sub(r"<[^<>]*>|\{[^{}]*\}|:\w+:", "", title) for title in titles]
    # An image in a heading gives it no words.
    typed = (page.lines[section.line - 1] for section in page.sections)
    titles += [re.sub(r"!\[[^\]]*\]|\]?\([^()]*\)", "", line) for line in typed]
    named = ("".join(groups) for groups in _NAMED_ANCHOR.findall(page.text))
    return frozenset(map(_normalize, (*titles, *named)))


def _normalize(text: str) -> str:
    """Return only the letters and digits, since renderers differ on punctuation."""
    return re.sub(r"[\W_]", "", text.casefold())
