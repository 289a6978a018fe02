"""The folders that a package's checks depend on, declared or not."""

from __future__ import annotations

import functools
import re

from validate_core.api import Tree, folder_of, is_within, join_path
from validate_runners.node.packages import Package, node_packages, own_files, used_folders
from validate_runners.node.sources import SUFFIXES

_READ = (*SUFFIXES, ".vue", ".svelte", ".json")
_MOST_FILES = 20_000
_UPWARD = re.compile(rb"""["'` ](?:<rootDir>/|\./)?(\.\./[^"'`\s*$]*)""")
_IMPORT = re.compile(rb"""(?:from|import|require)\s*\(?\s*["']((?:@[\w.-]+/)?[\w-][\w.-]*)""")


def folders(tree: Tree, package: Package) -> tuple[str, ...]:
    """For `Check.folders`. Empty where anything may matter."""
    if package.folder == "." or len(tree.files) > _MOST_FILES * 10:
        return ()
    at = {each.folder: each for each in node_packages(tree)}
    reached, waiting = {package.folder: None}, [package]
    while waiting:
        used = _used(tree, waiting.pop())
        if used is None:
            return ()
        for folder in used:
            if folder not in reached:
                reached[folder] = None
                waiting += [at[folder]] if folder in at else []
    return tuple(reached)


@functools.lru_cache(maxsize=4096)
def _used(tree: Tree, package: Package) -> tuple[str, ...] | None:
    """Hoisting lets a package import a sibling that it doesn't declare; so does a `../`."""
    files = own_files(tree, package, *_READ)
    if len(files) > _MOST_FILES:
        return None
    others = [each for each in node_packages(tree) if not is_within(package.folder, each.folder)]
    named = {each.name.encode(): each.folder for each in others if each.root == package.root}
    used = set(used_folders(tree, package))
    for path in files:
        source = tree.read_bytes(path)
        used.update(named[name] for name in _IMPORT.findall(source) if name in named)
        for spelt in set(_UPWARD.findall(source)) if b"../" in source else ():
            target = join_path(folder_of(path), spelt.decode("utf-8", "replace"))
            if target.startswith("..") or is_within(target, package.folder):
                continue
            holders = [each.folder for each in others if is_within(target, each.folder)]
            # A file beside the package's own parents, such as a shared config, touches all anyway.
            is_loose = is_within(package.folder, folder_of(target)) and not tree.under(target)
            if not (holders or is_loose or "node_modules" in target):
                return None
            used.update(holders)
    return tuple(sorted(used))
