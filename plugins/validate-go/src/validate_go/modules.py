"""The Go modules of a repository, and the folders that each can depend on."""

from __future__ import annotations

import re

from validate_core.api import Tree, folder_of, is_within, join_path

# The go command passes over these folders and files.
_IGNORED = re.compile(r"(^|/)([._]|(testdata|vendor|node_modules)/)")
# A folder after `=>` in a replace, or in a workspace's `use`.
_LOCAL = re.compile(r"""(?:=>|^[ \t]*use|^)[ \t]*["`]?((?:\.\.?|/)[^\s"`]*)""", re.MULTILINE)
_CONSTRAINT = re.compile(r"^//go:build (.+)|^package ", re.MULTILINE)
_PLATFORM = re.compile(
    r"linux|darwin|unix|windows|\w+bsd|amd64|arm|arm64|386|riscv64|ppc64le|s390x|cgo|gc|go1\.\d+"
)


def find(tree: Tree) -> dict[str, list[str]]:
    """Each module's folder with its Go files, less those of the modules inside it."""
    roots = {folder_of(path) for path in tree.named("go.mod") if not _IGNORED.search(path)}
    found: dict[str, list[str]] = {}
    for path in tree.under(".", ".go") if roots else ():
        folder = folder_of(path)
        while folder not in roots and folder != ".":
            folder = folder_of(folder)
        if folder in roots and not _IGNORED.search(path):
            found.setdefault(folder, []).append(path)
    return dict(sorted(found.items()))


def needs_no_tag(tree: Tree, path: str) -> bool:
    """False for a file such as `tools.go`, which is only built with a tag of the project's own."""
    found = _CONSTRAINT.search(tree.read_source(path))
    if not found or not found[1] or "!(" in found[1]:
        return True
    ways = (re.findall(r"(?<![!\w.])[\w.]+", way) for way in found[1].split("||"))
    return any(all(map(_PLATFORM.fullmatch, tags)) for tags in ways)


def dependency_folders(tree: Tree, folder: str) -> tuple[str, ...]:
    """The module and those that its `replace` lines name. Empty, for "any", in a workspace."""
    if _workspaces(tree, folder):
        return ()
    named = _local_folders(tree, join_path(folder, "go.mod"))
    return (folder, *(other for other in named if not _is_outside(other)))


def uses_outside(tree: Tree, folder: str) -> bool:
    """Whether it builds with code from a folder outside the repository."""
    files = [join_path(folder, "go.mod"), *_workspaces(tree, folder)]
    return any(_is_outside(other) for path in files for other in _local_folders(tree, path))


def _workspaces(tree: Tree, folder: str) -> list[str]:
    return [path for path in tree.named("go.work") if is_within(folder, folder_of(path))]


def _local_folders(tree: Tree, path: str) -> list[str]:
    text = re.sub(r"(?m)(^|\s)//.*", "", tree.read_source(path))
    return [join_path(folder_of(path), name) for name in _LOCAL.findall(text)]


def _is_outside(folder: str) -> bool:
    return folder.partition("/")[0] in ("", "..")
