"""The scripts and styles that each page of a build loads before it can start."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

#: Their pages are made by a server, or load their code through attributes of their own.
_NOT_IN_HTML = ("nuxt", "astro")
_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript")
_STATIC_IMPORT = re.compile(rb"""(?:\bimport|\bfrom)\s*["'](\.{1,2}/[^"'\s]+\.m?js)["']""")


@dataclass
class Page:
    name: str
    files: set[Path] = field(default_factory=set)
    #: The suffix and the content of the code in the page itself.
    inline: list[tuple[str, bytes]] = field(default_factory=list)


def pages(folder: Path, program: str) -> list[Page]:
    """Return the pages of the build in `folder`, or none if they can't all be told."""
    if program == "next":
        return _next_pages(folder.parent)
    if program in _NOT_IN_HTML or ".svelte-kit" in folder.parts:
        return []
    found = [_html_page(folder, path) for path in sorted(folder.rglob("*.html")) if path.is_file()]
    # A stray file, such as a host's error page, says nothing of the app.
    is_app = any(page.name.endswith("index.html") and (page.files or page.inline) for page in found)
    return found if is_app else []


class _Tags(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.urls: list[str] = []
        self.inline = {".js": "", ".css": ""}
        self._open = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        # A browser loads either the modules or their fallback.
        if tag == "script" and values.get("type", "") in _SCRIPT_TYPES and "nomodule" not in values:
            self.urls.append(values.get("src", ""))
            self._open = ".js"
        elif tag == "style":
            self._open = ".css"
        elif tag == "link" and values.get("rel") in ("stylesheet", "modulepreload", "preload"):
            self.urls.append(values.get("href", ""))

    def handle_endtag(self, tag: str) -> None:
        self._open = ""

    def handle_data(self, data: str) -> None:
        if self._open:
            self.inline[self._open] += data.strip()


def _html_page(folder: Path, path: Path) -> Page:
    tags = _Tags()
    tags.feed(path.read_text(errors="replace"))
    inline = [(suffix, text.encode()) for suffix, text in tags.inline.items() if text]
    page = Page(f"/{path.relative_to(folder)}", inline=inline)
    waiting = [file for url in tags.urls if (file := next(_files_at(folder, path, url), None))]
    while waiting:
        file = Path(os.path.normpath(waiting.pop()))
        if file not in page.files and file.is_file():
            page.files.add(file)
            imported = _STATIC_IMPORT.findall(file.read_bytes())
            waiting += (file.parent / os.fsdecode(name) for name in imported)
    return page


def _files_at(folder: Path, page: Path, url: str) -> Iterator[Path]:
    """Yield the files that `url` may mean: it may begin with a base path, or with a CDN's."""
    parts = unquote(urlsplit(url).path).strip("/").split("/")
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    candidates = [home / tail for tail in tails for home in (folder, page.parent)]
    if not re.match(r"/|\w+:", url):
        candidates.insert(0, page.parent / tails[0])
    return filter(Path.is_file, candidates)


def _next_pages(output: Path) -> list[Page]:
    """Read Next.js's manifests. From version 16 it writes none for the App Router."""
    routed, app = (_routes(output / f"{each}build-manifest.json") for each in ("", "app-"))
    if not app and any(output.glob("server/app/**/page.js")):
        return []
    shared = routed.get("/_app", [])
    files = {name: [*shared, *its] for name, its in routed.items() if not name.startswith("/_")}
    for name in (each for each in app if each.endswith("/page")):
        layouts = (f"{str(parent).rstrip('/')}/layout" for parent in Path(name).parents)
        its = [file for key in (name, *layouts) for file in app.get(key, [])]
        files[name.removesuffix("/page") or "/"] = its
    return [Page(name, {output / file for file in its}) for name, its in files.items()]


def _routes(manifest: Path) -> dict[str, list[str]]:
    try:
        return dict(json.loads(manifest.read_bytes())["pages"])
    except (OSError, ValueError, KeyError):
        # Safe: with no pages, the initial size is not measured.
        return {}
