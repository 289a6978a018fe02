"""Serving a front end for the tools that judge its pages."""

from __future__ import annotations

import shlex
from contextlib import AbstractContextManager
from dataclasses import replace

from validate_core.api import Job, Surface
from validate_runners.common.npm import packages
from validate_runners.common.serving import addresses, product
from validate_runners.common.serving.product import Product
from validate_runners.common.serving.start_scripts import Start, script_start
from validate_runners.frontend import apps
from validate_runners.frontend.planning import pages_of

_VITE_PREVIEW = "vite preview --port {port} --host 127.0.0.1 --strictPort"


def surface_of(job: Job) -> Surface:
    declared = job.settings.config.surface
    if declared is None or declared.type != "web_dashboard":
        declared = Surface("web_dashboard")
    return replace(declared, must_open=pages_of(job.check) or declared.must_open)


def serving(job: Job, surface: Surface) -> AbstractContextManager[Product]:
    """By the surface's `start`, else the production build, else the project's start script."""
    if surface.start:
        return product.serving(job, Start(surface.start), surface)
    if preview := _preview(job):
        # The preview server takes any port, whichever the development server is bound to.
        path = addresses.read_target(surface.target).path
        # A detected check comes after the build, which it needs.
        preview = preview if job.check.declared_at else replace(preview, build=None)
        return product.serving(job, preview, replace(surface, target=path))
    return product.serving(job, product.start_of(job, surface), surface)


def _preview(job: Job) -> Start | None:
    package = packages.package_at(job.settings.tree, job.check.cwd)
    bundler = package and apps.bundler_of(job.settings.tree, package)
    if not (package and bundler):
        return None
    if "preview" not in package.scripts and bundler.program == "vite":
        return Start(_VITE_PREVIEW, package.folder, shlex.join(package.script_command("build")))
    return script_start(package, ("preview", "start"), port_is_free=True)
