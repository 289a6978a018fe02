"""The Cargo workspaces of a repository. A crate that is in none is a workspace of its own."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from validate_core.api import Tree, folder_of, is_within, join_path, settings

MANIFEST = "Cargo.toml"
LOCK_FILE = "Cargo.lock"

#: A crate in such a folder is data, or someone else's, unless a workspace has it as a member.
_AUXILIARY = re.compile(
    r"(^|/)(\.[^/]+|tests?|test[-_]?data|fixtures?|examples?|templates?|benches|fuzz|target)/"
)
#: Such members often need a nightly compiler or another target, and turn features on for all.
_ASIDE = re.compile(r"(^|/)(\w+[-_])?(fuzz\w*|examples?|bench(es|marks?)?)(/|$)")
_TEST = re.compile(r"(?m)^[ \t]*#\[(\w+::)*(\w*test|test_case|quickcheck)\b")


def manifest_of(tree: Tree, folder: str) -> Mapping[str, Any]:
    return settings.read_toml(tree, join_path(folder, MANIFEST))


def find(tree: Tree) -> list[str]:
    """Return the folders of the workspaces that are the project's own."""
    roots = set()
    for path in tree.named(MANIFEST):
        # The text is searched, so that a broken manifest still gets a check, which cites it.
        is_project = re.search(r"(?m)^\s*\[(package|workspace)\b", tree.read_source(path))
        if is_project and not _AUXILIARY.search(path) and tree.role(path) != "vendored":
            roots.add(root_of(tree, folder_of(path)))
    return sorted(roots)


def root_of(tree: Tree, folder: str) -> str:
    """Return the folder of the workspace that Cargo uses when it is started in `folder`."""
    while folder != "." and join_path(folder, MANIFEST) not in tree:
        folder = folder_of(folder)
    named = settings.lookup(manifest_of(tree, folder), "package", "workspace")
    if isinstance(named, str):
        return join_path(folder, named)
    above = folder
    while True:
        workspace = manifest_of(tree, above).get("workspace")
        if isinstance(workspace, Mapping) and not _excludes(workspace, above, folder):
            return above
        if above == ".":
            return folder
        above = folder_of(above)


def _excludes(workspace: Mapping[str, Any], root: str, folder: str) -> bool:
    excluded = workspace.get("exclude")
    names = excluded if isinstance(excluded, list) else ()
    return any(is_within(folder, join_path(root, str(name))) for name in names)


def selection(tree: Tree, folder: str) -> list[str]:
    """Return the flags for the members to test. Default members are the team's own choice."""
    workspace = manifest_of(tree, folder).get("workspace")
    if not isinstance(workspace, Mapping) or "default-members" in workspace:
        return []
    flags = ["--workspace"]
    for member in map(folder_of, tree.named(MANIFEST)):
        is_aside = _ASIDE.search(member.removeprefix(folder) if folder != "." else member)
        name = settings.lookup(manifest_of(tree, member), "package", "name")
        if is_aside and name and root_of(tree, member) == folder and not has_tests(tree, member):
            flags.append(f"--exclude={name}")
    return flags


def used_folders(tree: Tree, root: str) -> list[str]:
    """Return `root`, and the folders outside it that its manifests name, also indirectly."""
    found = [root]
    for folder in found:
        for named in _named_folders(tree, folder):
            if not any(is_within(named, known) for known in found):
                found.append(named)
    return found


def _named_folders(tree: Tree, folder: str) -> Iterator[str]:
    for path in tree.named(MANIFEST):
        if is_within(path, folder):
            for name in re.findall(r"""\bpath *= *["']([^"']+)""", tree.read_source(path)):
                yield join_path(folder_of(path), name)


def is_outside(folder: str) -> bool:
    return folder.partition("/")[0] in ("", "..")


def has_tests(tree: Tree, folder: str) -> bool:
    """Return whether the workspace's own sources declare a test, other than in documentation."""
    root = root_of(tree, folder)
    with_tests = (
        path for path in tree.under(folder, ".rs") if _TEST.search(tree.read_source(path))
    )
    return any(root_of(tree, folder_of(path)) == root for path in with_tests)


def is_extension(tree: Tree, folder: str) -> bool:
    """Return whether the crate is only a library for another language to load."""
    return bool(settings.lookup(manifest_of(tree, folder), "lib", "crate-type") == ["cdylib"])
