"""Serving a front end for the tools that judge its pages."""

from __future__ import annotations

import shlex
import sys
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from validate_core.api import Job, Surface
from validate_runners.common.npm import bundlers, packages
from validate_runners.common.serving import addresses, server
from validate_runners.common.serving.server import ProductServer
from validate_runners.common.serving.start_scripts import (
    StartCommand,
    detect_start,
    start_from_script,
)
from validate_runners.frontend import apps
from validate_runners.frontend.planning import pages_of

_VITE_PREVIEW = "vite preview --port {port} --host 127.0.0.1 --strictPort"
_STATIC_SERVER = Path(__file__).with_name("static_server.py")


def surface_of(job: Job) -> Surface:
    declared = job.settings.config.surface
    if declared is None or declared.type != "web_dashboard":
        declared = Surface("web_dashboard")
    return replace(declared, must_open=pages_of(job.check) or declared.must_open)


def serving(job: Job, surface: Surface) -> AbstractContextManager[ProductServer]:
    """Serve by the surface's `start`, else the production build, a start script or the files."""
    if surface.start:
        return server.serving(job, StartCommand(surface.start), surface)
    if preview := _preview(job):
        # The preview server takes any port, whichever the development server is bound to.
        path = addresses.parse_address(surface.target).path
        if _is_built(job):
            preview = replace(preview, build=None)
        return server.serving(job, preview, replace(surface, target=path))
    tree, folder = job.settings.tree, job.check.cwd
    site = apps.plain_site(tree, folder)
    if site and not detect_start(tree, folder, pages=True, port_is_free=True):
        return server.serving(job, static_start(job, job.settings.root / site), surface)
    return server.serving(job, server.start_command(job, surface), surface)


def static_start(job: Job, folder: Path, *, is_single_page: bool = False) -> StartCommand:
    """Return the command that serves the files in `folder`."""
    command = shlex.join([sys.executable, "-I", "-S", str(_STATIC_SERVER), str(folder)])
    command += " {port} --single-page" if is_single_page else " {port}"
    return StartCommand(command, job.check.cwd, build_command(job))


def build_command(job: Job) -> str | None:
    """Return the package's build, unless a check has run it."""
    package = packages.package_at(job.settings.tree, job.check.cwd)
    if not package or "build" not in package.scripts or _is_built(job):
        return None
    return shlex.join(package.script_command("build"))


def _is_built(job: Job) -> bool:
    """A detected check comes after the build, which it needs."""
    return bool(job.check.needs) and not job.check.declared_at


def _preview(job: Job) -> StartCommand | None:
    package = packages.package_at(job.settings.tree, job.check.cwd)
    bundler = package and bundlers.bundler_of(job.settings.tree, package)
    if not (package and bundler):
        return None
    if "preview" not in package.scripts and bundler.program == "vite":
        return StartCommand(
            _VITE_PREVIEW, package.folder, shlex.join(package.script_command("build"))
        )
    return start_from_script(package, ("preview", "start"), port_is_free=True)
