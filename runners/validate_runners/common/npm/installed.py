"""What is installed for a package, and what to tell a user who lacks a tool."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from validate_core.api import CheckError, Job, MissingTool
from validate_runners.common.npm import packages
from validate_runners.common.npm.packages import Package
from validate_runners.common.patches import state_of

INSTALL_NODE = "install Node.js 20 or later from nodejs.org"
_KNOWN_TOOLS = ("vitest", "jest", "mocha", "ava", "tape", "eslint", "typescript")
#: The file that each package manager writes when it has finished.
INSTALL_RECORDS = (".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml")
_NOT_FOUND = re.compile(
    r"(?:[Cc]annot find (?:module|package|dependency|type definition file for|name)|6053: File"
    r"|Failed to (?:resolve import|load url)|find a declaration file for module"
    r"|find the (?:plugin|config))"
    r" ['\"]?((?:@[\w.-]+/)?[\w-][\w.-]*)"
)


def missing(job: Job, package: Package, program: str) -> Iterator[MissingTool]:
    """Yield what is lacking to start `program`, if anything."""
    if not job.which("node"):
        yield MissingTool("node", INSTALL_NODE)
    elif is_plug_and_play(job, package):
        if not job.which("yarn"):
            yield MissingTool("yarn", "corepack enable")
    elif not job.which(program, folders=packages.bin_folders(job, package)):
        yield MissingTool(program, _install_command(job, package, program))


def _install_command(job: Job, package: Package, program: str) -> str:
    """Return the command that installs `program`, and adds it if it is no dependency yet."""
    root = packages.package_at(job.settings.tree, package.root) or package
    name = "typescript" if program == "tsc" else program
    declared = {*package.dependencies, *root.dependencies}
    if name in _KNOWN_TOOLS and declared.isdisjoint((name, "react-scripts")):
        return job.from_root(package.add_command(name))
    return package.install_command


def require(job: Job, package: Package, program: str) -> None:
    """Raise CheckError, with the command that fixes it, unless `program` can be started."""
    if any(missing(job, package, program)):
        job.install()
    for tool in missing(job, package, program):
        how = tool.install if tool.name == "node" else f"run `{tool.install}`"
        raise CheckError(f"{tool.name} is not installed; {how}")


def raise_if_not_installed(job: Job, package: Package, output: str) -> None:
    """Raise CheckError if a failure comes from a declared dependency that isn't installed."""
    absent = set() if is_plug_and_play(job, package) else _uninstalled(job, package)
    asked = set(_NOT_FOUND.findall(output))
    asked |= {f"@types/{name}" for name in asked}
    if names := sorted(absent & asked):
        install = package.install_command
        raise CheckError(f"{', '.join(names)}: declared but not installed; run `{install}`")


def version(job: Job, package: Package, name: str) -> tuple[int, ...]:
    """Return an installed package's version, else the declared one. It is empty if unknown."""
    for folder in _module_folders(job, package):
        try:
            stated = json.loads((folder / name / packages.MANIFEST).read_bytes())["version"]
        except (OSError, ValueError, KeyError):
            # Safe: the version only picks options, and a tool that refuses one fails the check.
            continue
        return tuple(map(int, re.findall(r"\d+", str(stated))[:3]))
    return tuple(map(int, re.findall(r"\d+", package.dependencies.get(name, ""))[:3]))


def fingerprint(job: Job, package: Package) -> str | None:
    """Return a hash of Node's version and all installed packages.

    Return None if Node is missing, or a link leads to sources outside the repository.
    """
    if not job.which("node"):
        return None
    origin = job.settings.origin
    used = [origin / folder for folder in packages.used_folders(job.settings.tree, package)]
    homes = dict.fromkeys(home for folder in used for home in (folder, *folder.parents))
    rows: list[object] = [job.ask(["node", "--version"], cwd=origin / package.folder).stdout]
    for modules in (home / "node_modules" for home in homes):
        rows += [_file_state(modules / name) for name in INSTALL_RECORDS]
        direct = (os.path.realpath(modules / name) for name in sorted(package.dependencies))
        # The observer tells which other files a check of this runner read.
        watched = direct if job.check.runner == "node" else [f"{modules}/"]
        rows.append(state_of(tuple(f for f in watched if "/node_modules/" in f)))
        for entry in package_entries(modules):
            if entry.is_symlink():
                target = Path(os.path.realpath(entry))
                if "node_modules" not in target.parts and not target.is_relative_to(origin):
                    return None
            rows.append(_file_state(Path(entry.path, packages.MANIFEST)))
    return hashlib.sha256(repr([row for row in rows if row]).encode()).hexdigest()


def package_entries(modules: Path) -> Iterator[os.DirEntry[str]]:
    """Yield the packages in a `node_modules`, scoped ones too."""
    try:
        found = sorted(os.scandir(modules), key=lambda entry: entry.name)
    except OSError:
        # Safe: Node finds no package there either.
        return
    for entry in found:
        if entry.name.startswith("@"):
            yield from package_entries(Path(entry.path))
        elif not entry.name.startswith("."):
            yield entry


def _uninstalled(job: Job, package: Package) -> set[str]:
    root = packages.package_at(job.settings.tree, package.root) or package
    folders = _module_folders(job, package)
    declared = {*package.dependencies, *root.dependencies}
    return {name for name in declared if not any((folder / name).exists() for folder in folders)}


def _module_folders(job: Job, package: Package) -> list[Path]:
    return [folder.parent for folder in packages.bin_folders(job, package)]


def is_plug_and_play(job: Job, package: Package) -> bool:
    return package.manager == "yarn" and (job.settings.origin / package.root / ".pnp.cjs").is_file()


def _file_state(path: Path) -> tuple[str, int, int] | None:
    try:
        stat = path.stat()
    except OSError:
        # Safe: it is left out of the key, which changes once it is there.
        return None
    # Package managers give every file one fixed date, so only the change time tells a new one.
    return str(path), stat.st_size, stat.st_ctime_ns
