"""What Lighthouse is pointed at: the declared surface, else what the team's lighthouserc says."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from validate_core.api import CheckError, InputError, Job, join_path
from validate_runners.common.browser import visits
from validate_runners.common.serving import addresses, server
from validate_runners.common.serving.addresses import Address
from validate_runners.common.serving.start_scripts import StartCommand
from validate_runners.frontend import preview
from validate_runners.frontend.lighthouserc import Config


@contextlib.contextmanager
def serving(job: Job, config: Config) -> Iterator[list[str]]:
    """Start the site, and yield the URLs of its pages."""
    surface = preview.surface_of(job)
    listed = [] if surface.start else list(_on_loopback(config.urls))
    paths = tuple(address.path or "/" for address in listed)
    folder = None if surface.start or not config.static_folder else job.cwd / config.static_folder
    started: contextlib.AbstractContextManager[server.ProductServer]
    if folder:
        start = preview.static_start(job, folder, is_single_page=config.is_single_page)
        is_tracked = job.settings.tree.under(join_path(job.check.cwd, config.static_folder))
        if not (is_tracked or start.build or job.check.needs):
            raise CheckError(
                f"{config.path}: nothing here builds {config.static_folder}, so it may be stale; "
                "declare a `surface` whose `start` builds and serves it",
                cause="code",
            )
        started = server.serving(job, start, replace(surface, target=None))
    elif config.start and listed:
        start = StartCommand(config.start, job.check.cwd, preview.build_command(job))
        started = server.serving(job, start, replace(surface, target=listed[0].url("/")))
    else:
        started = preview.serving(job, surface)
    with started as product:
        pages = surface.must_open or paths or (_pages_in(folder, config) if folder else ())
        is_own = bool(surface.must_open or not pages)
        target = product.target if is_own else replace(product.target, path=None)
        request = visits.request_for(target, pages, with_home=is_own)
        yield list(dict.fromkeys(page.url or request.home for page in request.pages))


def _on_loopback(urls: tuple[str, ...]) -> Iterator[Address]:
    for url in urls:
        # Safe: a deployed site doesn't have the change, so the build here is judged in its place.
        with contextlib.suppress(InputError):
            address = addresses.parse_address(url)
            yield replace(address, port=address.port or 80, path=address.path or f"/{url}")


def _pages_in(folder: Path, config: Config) -> tuple[str, ...]:
    """Return the pages that Lighthouse CI would find: the shallowest, down to two folders."""
    files = (file for depth in range(3) for file in sorted(folder.glob("*/" * depth + "*.htm*")))
    left_out = {address.path for address in _on_loopback(config.left_out)}
    paths = [
        path
        for path in (f"/{file.relative_to(folder)}" for file in files)
        if path.endswith((".html", ".htm")) and path not in left_out
        if "/." not in path and "/node_modules/" not in path
    ]
    if not paths:
        raise CheckError(f"{config.path}: there is no page in {config.static_folder}", cause="code")
    paths.sort(key=lambda path: path != "/index.html")
    # An app's router knows its first page as "/".
    found = ("/" if path == "/index.html" else path for path in paths)
    return tuple(found)[: config.most_pages or None]
