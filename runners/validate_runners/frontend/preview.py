"""Serving a front end for the tools that judge its pages."""

from __future__ import annotations

import shlex
from contextlib import AbstractContextManager
from dataclasses import replace

from validate_core.api import Job, Surface
from validate_runners.common.npm import bundlers, packages
from validate_runners.common.serving import addresses, server
from validate_runners.common.serving.server import ProductServer
from validate_runners.common.serving.start_scripts import StartCommand, start_from_script
from validate_runners.frontend.planning import pages_of

_VITE_PREVIEW = "vite preview --port {port} --host 127.0.0.1 --strictPort"


def surface_of(job: Job) -> Surface:
    declared = job.settings.config.surface
    if declared is None or declared.type != "web_dashboard":
        declared = Surface("web_dashboard")
    return replace(declared, must_open=pages_of(job.check) or declared.must_open)


def serving(job: Job, surface: Surface) -> AbstractContextManager[ProductServer]:
    """Serve by the surface's `start`, else the production build, else a start script."""
    if surface.start:
        return server.serving(job, StartCommand(surface.start), surface)
    if preview := _preview(job):
        # The preview server takes any port, whichever the development server is bound to.
        path = addresses.parse_address(surface.target).path
        # A detected check comes after the build, which it needs.
        if not job.check.declared_at:
            preview = replace(preview, build=None)
        return server.serving(job, preview, replace(surface, target=path))
    return server.serving(job, server.start_command(job, surface), surface)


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
