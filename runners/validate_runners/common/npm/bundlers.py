"""The bundler with which a package's `build` script makes a front end."""

from __future__ import annotations

import re
from dataclasses import dataclass

from validate_core.api import Tree
from validate_runners.common.npm import packages
from validate_runners.common.npm.packages import Package

#: Each bundler's program, the command that builds, and where it writes unless told otherwise.
_BUNDLERS = {
    "next": (r"next build", (".next/static",)),
    "nuxt": (r"nux[ti] (build|generate)", (".output/public",)),
    "astro": (r"astro build", ("dist/client", "dist")),
    "ng": (r"ng build", ("dist",)),
    "react-scripts": (r"react-scripts build", ("build",)),
    "vue-cli-service": (r"vue-cli-service build", ("dist",)),
    "vite": (r"vite build", (".svelte-kit/output/client", "dist/client", "dist")),
    "parcel": (r"parcel build", ("dist",)),
    "webpack": (r"webpack(?![\w.-])", ("dist", "build")),
}
#: These bundle libraries and servers as well, so a front end is told by its page.
_GENERAL_PURPOSE = ("parcel", "webpack")
_USUAL_OUTPUTS = ("dist", "build", "out")


@dataclass(frozen=True)
class Bundler:
    program: str
    outputs: tuple[str, ...] = _USUAL_OUTPUTS
    #: The script goes on if it fails, so the script's exit code is not the bundler's.
    may_fail: bool = False


def bundler_of(tree: Tree, package: Package) -> Bundler | None:
    """Return the bundler that the package's `build` script runs, itself or through `build:*`."""
    scripts = package.scripts
    if "build" not in scripts:
        return None
    build = scripts["build"]
    called = [text for name, text in scripts.items() if name in build and "build" in name]
    if "build:*" in build:
        called += [text for name, text in scripts.items() if name.startswith("build:")]
    commands = "\n".join([build, *called])
    for program, (command, outputs) in _BUNDLERS.items():
        if not re.search(rf"(?<![\w-]){command}", commands):
            continue
        if program not in _GENERAL_PURPOSE or has_page(tree, package):
            is_followed = re.search(rf"(?<![\w-]){command}.*[;|]", commands)
            return Bundler(program, outputs, may_fail=bool(is_followed))
    return None


def has_page(tree: Tree, package: Package) -> bool:
    return bool(packages.own_files(tree, package, ".html"))
