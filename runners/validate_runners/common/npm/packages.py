"""The Node packages of a repository: their workspaces, scripts, dependencies and programs."""

from __future__ import annotations

import functools
import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from validate_core.api import (
    CheckError,
    InputError,
    Job,
    Location,
    Tree,
    folder_of,
    globs,
    is_within,
    join_path,
    parse_yaml,
)

MANIFEST = "package.json"
TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", *TYPESCRIPT)
DEPENDENCY_KEYS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
#: Each lock file and its package manager. Where a folder has several, the first wins.
LOCK_FILES = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "npm-shrinkwrap.json": "npm",
    "package-lock.json": "npm",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}
_PNPM_WORKSPACE = "pnpm-workspace.yaml"
_INSTALLED = re.compile(r"(^|/)(node_modules|bower_components|\.yarn)/")
# A manifest here is material for tests or a scaffold, unless a workspace lists it.
_FIXTURE_FOLDER = re.compile(
    r"(^|/)(_*fixtures?_*|test[-_]?data|__mocks__|vendor|third[-_]party|templates?|examples?"
    r"|samples?|dist|wwwroot|src/test/resources)/|(^|/)(tests?|__tests__|spec)/[^/]+/"
)
_LOCAL = re.compile(r"(?:file|link|portal|workspace):(\.{1,2}(?:/.*)?)$|(?:file|link):([^/].*)")
_ALIAS = re.compile(r"workspace:(@?[^@]+)@")


@dataclass(frozen=True)
class Package:
    """One `package.json`. All paths are from the repository root."""

    folder: str
    #: Its content; empty if it is `broken`.
    manifest: Mapping[str, Any] = field(default_factory=dict, compare=False)
    #: Where its dependencies are installed from: its workspace's folder, else its own.
    root: str = "."
    #: "npm", "pnpm", "yarn" or "bun".
    manager: str = "npm"
    lock_file: str | None = None
    #: The folders of its workspace's packages, if it is the root of one.
    members: tuple[str, ...] = ()
    #: Why the file can't be read, and on which line.
    broken: tuple[str, int] | None = None

    @property
    def path(self) -> str:
        return join_path(self.folder, MANIFEST)

    @property
    def name(self) -> str:
        return str(self.manifest.get("name") or "")

    @property
    def scripts(self) -> Mapping[str, str]:
        return _string_values(self.manifest.get("scripts"))

    @property
    def dependencies(self) -> Mapping[str, str]:
        """Its dependencies of every kind, each with the version asked for."""
        dependencies: dict[str, str] = {}
        for key in DEPENDENCY_KEYS:
            dependencies |= _string_values(self.manifest.get(key))
        return dependencies

    @property
    def install_command(self) -> str:
        """The command that installs its dependencies, from the repository root."""
        is_locked = self.manager == "npm" and self.lock_file
        command = "npm ci" if is_locked else f"{self.manager} install"
        return command if self.root == "." else f"cd {shlex.quote(self.root)} && {command}"

    def add_command(self, dependency: str) -> str:
        """Return the command, to run in its folder, that adds a development dependency."""
        return f"{self.manager} {'install' if self.manager == 'npm' else 'add'} -D {dependency}"

    def script_command(self, script: str) -> list[str]:
        return [self.manager, "run", script]

    def place_of(self, tree: Tree, *keys: str) -> Location:
        """Return the line of a nested key, such as "scripts", "test"."""
        text, at = tree.read_source(self.path), 0
        for key in keys:
            if found := re.compile(rf'"{re.escape(key)}"\s*:').search(text, at):
                at = found.end()
        return Location(self.path, text.count("\n", 0, at) + 1)


@functools.lru_cache(maxsize=8)
def node_packages(tree: Tree) -> tuple[Package, ...]:
    """Return the repository's own packages, outer ones first."""
    paths = [path for path in tree.named(MANIFEST) if not _INSTALLED.search(path)]
    read = {folder_of(path): _read(tree, path) for path in paths}
    roots: dict[str, str] = {}
    for folder in sorted(read, key=_depth):
        if not (patterns := _workspace_patterns(tree, read[folder])):
            continue
        for other in read:
            if other != folder and is_within(other, folder) and _is_member(patterns, folder, other):
                roots[other] = roots.get(folder, folder)
    return tuple(
        _with_workspace(tree, read, roots, folder)
        for folder in sorted(read, key=_depth)
        if folder in roots or not _FIXTURE_FOLDER.search(read[folder].path)
    )


def package_at(tree: Tree, folder: str) -> Package | None:
    """Return the innermost package that holds `folder`."""
    holding = (package for package in node_packages(tree) if is_within(folder, package.folder))
    nearest = max(holding, key=lambda package: _depth(package.folder), default=None)
    if (path := join_path(folder, MANIFEST)) in tree and (not nearest or nearest.folder != folder):
        return _with_workspace(tree, {folder: _read(tree, path)}, {}, folder)
    return nearest


def calls_for(tree: Tree, package: Package, program: str, *dependencies: str) -> bool:
    """Return whether it or its workspace's root has one of `dependencies`, or runs `program`."""
    runs = re.compile(rf"(?:^|[\s&;|/]){re.escape(program)}(?:\s|$)")
    return any(
        not each.dependencies.keys().isdisjoint(dependencies)
        or any(map(runs.search, each.scripts.values()))
        for each in (package, package_at(tree, package.root) or package)
    )


def own_files(tree: Tree, package: Package, *suffixes: str) -> list[str]:
    """Return the package's files, without those of the packages inside it."""
    inner = tuple(
        f"{other.folder}/"
        for other in node_packages(tree)
        if other.folder != package.folder and is_within(other.folder, package.folder)
    )
    files = tree.under(package.folder, *suffixes)
    return [path for path in files if not (path.startswith(inner) or _INSTALLED.search(path))]


def used_folders(tree: Tree, package: Package) -> tuple[str, ...]:
    """Return its folder, and those of the repository's packages that it depends on."""
    packages = node_packages(tree)
    by_folder = {each.folder: each for each in packages}
    named = {each.name: each.folder for each in packages if each.name}
    used, waiting = {package.folder: None}, [package]
    # What the workspace's root depends on is in reach of every member.
    if package.root in by_folder:
        waiting.append(by_folder[package.root])
    while waiting:
        for folder in _used_by(waiting.pop(), named):
            if folder not in used:
                used[folder] = None
                if folder in by_folder:
                    waiting.append(by_folder[folder])
    return tuple(used)


def bin_folders(job: Job, package: Package) -> list[Path]:
    """Return the folders in which a script of the package looks for programs before the PATH."""
    # A scratch copy is asked for its cache key before it is made.
    top = job.settings.root if job.settings.root.is_dir() else job.settings.origin
    folder = top / package.folder
    return [each / "node_modules/.bin" for each in (folder, *folder.parents)]


def local_program(job: Job, package: Package, name: str) -> Path | None:
    """Return the path of an installed dependency's program, such as `vite`."""
    found = (folder / name for folder in bin_folders(job, package))
    return next((path for path in found if path.is_file()), None)


def require_program(job: Job, package: Package, name: str) -> Path:
    """Return `local_program`, if need be after the check's `install`. Else raise CheckError."""
    found = local_program(job, package, name)
    if not found and job.install():
        found = local_program(job, package, name)
    if not found:
        raise CheckError(f"{name} is not installed; run `{package.install_command}`")
    return found


def script_environment(job: Job, package: Package) -> dict[str, str]:
    """Return the variables that a script of the package gets, with its programs on the PATH."""
    folders = [str(folder) for folder in bin_folders(job, package) if folder.is_dir()]
    path = os.pathsep.join([*folders, job.env.get("PATH", os.defpath)])
    return {**withheld_tokens(job), "PATH": path}


def withheld_tokens(job: Job) -> dict[str, str]:
    """Return an empty value for each token that a registry's settings name and we keep back.

    Yarn refuses to run any script while such a variable is unset.
    """
    withheld = os.environ.keys() - job.env.keys()
    files = job.settings.tree.named(".npmrc", ".yarnrc", ".yarnrc.yml") if withheld else ()
    text = "".join(map(job.settings.tree.read_source, files))
    return {name: "" for name in withheld if f"${{{name}}}" in text}


def _read(tree: Tree, path: str) -> Package:
    try:
        content = json.loads(tree.read_source(path))
    except json.JSONDecodeError as error:
        return Package(folder_of(path), broken=(f"is not JSON: {error.msg}", error.lineno))
    except (RecursionError, ValueError):
        content = None
    if not isinstance(content, dict):
        return Package(folder_of(path), broken=("is not a JSON object that can be read", 1))
    return Package(folder_of(path), content)


def _with_workspace(
    tree: Tree, read: Mapping[str, Package], roots: Mapping[str, str], folder: str
) -> Package:
    """Return the package in `folder`, with its workspace, manager and lock file filled in."""
    root = roots.get(folder, folder)
    locks: dict[str, str] = {}
    for name, owner in LOCK_FILES.items():
        if (path := join_path(root, name)) in tree:
            locks.setdefault(owner, path)
    stated = str(read[root].manifest.get("packageManager") or "").partition("@")[0]
    implied = ["pnpm"] if join_path(root, _PNPM_WORKSPACE) in tree else []
    candidates = [stated, *locks, *implied, "npm"]
    manager = next(name for name in candidates if name in LOCK_FILES.values())
    members = tuple(sorted(member for member, owner in roots.items() if owner == folder))
    return replace(
        read[folder], root=root, manager=manager, lock_file=locks.get(manager), members=members
    )


def _workspace_patterns(tree: Tree, package: Package) -> list[str]:
    listed = package.manifest.get("workspaces")
    if (path := join_path(package.folder, _PNPM_WORKSPACE)) in tree:
        try:
            return list(parse_yaml(tree.read_source(path), path, lenient=True)["packages"].texts())
        except InputError:
            # Safe: every package below then counts as a member, and is checked.
            return ["**"]
    if isinstance(listed, dict):
        listed = listed.get("packages")
    return [each for each in listed if isinstance(each, str)] if isinstance(listed, list) else []


def _is_member(patterns: Sequence[str], root: str, folder: str) -> bool:
    """Return whether one of a workspace's patterns matches `folder`, and no negated one does."""
    relative = folder if root == "." else folder[len(root) + 1 :]
    matching = []
    for pattern in patterns:
        choices = globs.expand_braces(pattern.lstrip("!"))
        if any(globs.matches(relative, join_path(".", choice)) for choice in choices):
            matching.append(pattern)
    return bool(matching) and not any(pattern.startswith("!") for pattern in matching)


def _used_by(package: Package, named: Mapping[str, str]) -> Iterator[str]:
    """Yield the folders of its direct dependencies that lie in the repository."""
    for name, version in package.dependencies.items():
        if local := _LOCAL.match(version):
            folder = join_path(package.folder, local[1] or local[2])
            if not folder.startswith(".."):
                yield folder
            continue
        alias = _ALIAS.match(version)
        target = alias[1] if alias else name
        if target in named:
            yield named[target]


def _string_values(value: object) -> dict[str, str]:
    items = value.items() if isinstance(value, dict) else ()
    return {name: text for name, text in items if isinstance(text, str)}


def _depth(folder: str) -> tuple[int, str]:
    return (0 if folder == "." else folder.count("/") + 1, folder)
