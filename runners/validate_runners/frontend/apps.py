"""Which packages are front ends, and what builds and tests them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from validate_core.api import CheckError, Job, MissingTool, Tree, folder_of, is_within, join_path
from validate_runners.common.npm import installed, packages
from validate_runners.common.npm.bundlers import Bundler, has_page
from validate_runners.common.npm.packages import Package
from validate_runners.frontend import TEST_CONFIGS

_TEST_CALL = re.compile(rb"""\b(\w*[tT]est|it|setup)(\.\w+)*\s*\(\s*["'`]""")
_SPEC = re.compile(r"[._-](spec|test|e2e)\.\w+$")
_SITE_FOLDERS = (".", "public", "site", "www")
#: What a generator, a server or a bundler has yet to replace.
_TEMPLATE = re.compile(r"""\A---|\{[{%]|<[%?]|%PUBLIC_URL%|src=["'][^"']+\.(ts|[jt]sx)["']""")


def is_site(tree: Tree, package: Package, bundler: Bundler) -> bool:
    """Return False for a library that Vite builds, which has no page to open."""
    return bundler.program != "vite" or has_page(tree, package)


def plain_site(tree: Tree, folder: str) -> str | None:
    """Return the folder, in `folder`, of a site whose files are served as they stand."""
    package = packages.package_at(tree, folder)
    if package and "build" in package.scripts:
        return None
    for name in _SITE_FOLDERS:
        page = join_path(join_path(folder, name), "index.html")
        if page in tree and not _TEMPLATE.search(tree.read_source(page)):
            return folder_of(page)
    return None


def test_folders(tree: Tree) -> Iterator[str]:
    """Yield the folders with a Playwright Test config and tests for it."""
    own = {package.folder for package in packages.node_packages(tree)}
    for folder in dict.fromkeys(map(folder_of, tree.named(*TEST_CONFIGS))):
        package = packages.package_at(tree, folder)
        if package and package.folder in own and _has_tests(tree, package):
            yield folder


def _has_tests(tree: Tree, package: Package) -> bool:
    files = tree.under(package.folder, *packages.SUFFIXES)
    sources = [path for path in files if "playwright.config." not in path]
    sources.sort(key=lambda path: not _SPEC.search(path))
    # A test may get Playwright from a file of fixtures, and such a file alone is no test.
    uses_playwright = any(b"playwright/test" in tree.read_bytes(path) for path in sources)
    return uses_playwright and any(
        _SPEC.search(path) or _TEST_CALL.search(tree.read_bytes(path)) for path in sources
    )


def package_of(job: Job) -> Package:
    """Return the check's package, or raise CheckError if it is absent or unreadable."""
    package = packages.package_at(job.settings.tree, job.check.cwd)
    if package is None:
        raise CheckError(f"there is no package.json in `{job.check.cwd}`", cause="code")
    if package.broken:
        raise CheckError(f"{package.path}:{package.broken[1]} {package.broken[0]}", cause="code")
    return package


def environment(job: Job) -> dict[str, str]:
    package = packages.package_at(job.settings.tree, job.check.cwd)
    variables = packages.script_environment(job, package) if package else {}
    return variables | {
        "NO_COLOR": "1",
        "NEXT_TELEMETRY_DISABLED": "1",
        "NG_CLI_ANALYTICS": "false",
    }


def search_path(job: Job) -> str:
    """Return the check's PATH, and then the programs of the packages below its folder."""
    own = environment(job).get("PATH") or job.env.get("PATH", "")
    folders = (each.folder for each in packages.node_packages(job.settings.tree))
    below = (job.settings.origin / f for f in folders if is_within(f, job.check.cwd))
    return os.pathsep.join([own, *(str(folder / "node_modules/.bin") for folder in below)])


def missing_program(job: Job, program: str, dependency: str) -> Iterator[MissingTool]:
    package = packages.package_at(job.settings.tree, job.check.cwd)
    if not job.which("node"):
        yield MissingTool("node", installed.INSTALL_NODE)
    if not job.which(program, search_path=search_path(job)):
        yield MissingTool(dependency, install_command(job, package, dependency))


def install_command(job: Job, package: Package | None, dependency: str) -> str:
    if package and dependency in package.dependencies:
        return package.install_command
    return job.from_root((package or Package(".")).add_command(dependency))
