"""The Go modules and workspaces of a repository, read from its files."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from validate_core.api import folder_of, is_within, join_path

if TYPE_CHECKING:
    from validate_core.api import Tree

# What `./...` passes over, and other languages' packages.
_IGNORED = r"(^|/)([._]|(testdata|vendor|node_modules)/)"
# A module in such a folder is the input of some test, or someone else's.
_NOT_OURS = r"(^|/)(fixtures?|third_party|(tests?|testing)/(.+/)?(data|resources|projects))/"
# A folder after `=>` in a replace, or in a workspace's `use`.
_LOCAL_FOLDER = r"""(?m)(?:=>|^[ \t]*use[ \t(]*|^)[ \t]*["`]?([\w./][^\s"`)]*)["` \t)]*$"""
_TEST = r"(?m)^[ \t]*func (Test(?!Main\b)|Fuzz)|(?i://\s*(unordered )?output:)"
_PLATFORM_TAG = (
    r"linux|darwin|unix|windows|\w+bsd|amd64|arm|arm64|386|riscv64|ppc64le|s390x|cgo|gc|go1\.\d+"
)


def sources_by_module(tree: Tree) -> dict[str, list[str]]:
    """Return each module's folder with its Go files, less those of the modules inside it."""
    roots = set(map(folder_of, tree.named("go.mod")))
    found: dict[str, list[str]] = {}
    for path in tree.under(".", ".go") if roots else ():
        folder = folder_of(path)
        while folder not in roots and folder != ".":
            folder = folder_of(folder)
        if folder in roots and not re.search(_IGNORED, path):
            found.setdefault(folder, []).append(path)
    return {each: found[each] for each in sorted(found) if not re.search(_NOT_OURS, f"{each}/")}


def module_path(tree: Tree, folder: str) -> str | None:
    """Return the import path of the module in `folder`."""
    found = re.search(r'(?m)^module\s+"?([^\s"]+)', tree.read_source(join_path(folder, "go.mod")))
    return found[1] if found else None


def needs_no_tag(tree: Tree, path: str) -> bool:
    """Return False for a file such as `tools.go`, which only a tag of the project's lets in."""
    found = re.search(r"(?m)^//go:build (.+)|^package ", tree.read_source(path))
    if not found or not found[1] or "!(" in found[1]:
        return True
    ways = (re.findall(r"(?<![!\w.])[\w.]+", way) for way in found[1].split("||"))
    return any(all(re.fullmatch(_PLATFORM_TAG, tag) for tag in tags) for tags in ways)


def has_plain_test(tree: Tree, path: str) -> bool:
    """Return whether `go test` has something to run in the file, with no tag of the project's."""
    if not path.endswith("_test.go") or not needs_no_tag(tree, path):
        return False
    return bool(re.search(_TEST, tree.read_source(path)))


def dependency_folders(tree: Tree, folder: str) -> tuple[str, ...]:
    """Return the module and those that it replaces. In a workspace it is empty, for "any"."""
    if _workspace_above(tree, folder) and not is_left_out_of_workspace(tree, folder):
        return ()
    named = _local_folders(tree, join_path(folder, "go.mod"))
    return (folder, *(other for other in named if not _is_outside(other)))


def is_left_out_of_workspace(tree: Tree, folder: str) -> bool:
    """Return whether a `go.work` above the module doesn't use it, so that go would refuse it."""
    workspace = _workspace_above(tree, folder)
    return workspace is not None and folder not in _local_folders(tree, workspace, uses_only=True)


def uses_outside(tree: Tree, folder: str) -> bool:
    """Return whether the module builds with code from a folder outside the repository."""
    files = filter(None, [join_path(folder, "go.mod"), _workspace_above(tree, folder)])
    return any(_is_outside(other) for path in files for other in _local_folders(tree, path))


def _workspace_above(tree: Tree, folder: str) -> str | None:
    above = (path for path in tree.named("go.work") if is_within(folder, folder_of(path)))
    return max(above, key=len, default=None)


def _local_folders(tree: Tree, path: str, *, uses_only: bool = False) -> list[str]:
    text = re.sub(r"(?m)(^|\s)//.*|\r", "", tree.read_source(path))
    if uses_only:
        text = re.sub(r"(?m)^.*=>.*", "", text)
    return [join_path(folder_of(path), name) for name in re.findall(_LOCAL_FOLDER, text)]


def _is_outside(folder: str) -> bool:
    return folder.partition("/")[0] in ("", "..")
