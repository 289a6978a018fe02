"""Reads a package's `tsconfig.json`, and the configs that it refers to."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from validate_core.api import Tree, folder_of, join_path, settings
from validate_runners.common.npm.packages import (
    SUFFIXES,
    Package,
    calls_for,
    node_packages,
    own_files,
    package_at,
)

CONFIG = "tsconfig.json"


def is_checked(tree: Tree, package: Package) -> bool:
    """Return whether the package has a config, and declares TypeScript."""
    return is_configured(tree, package) and _has_typescript(tree, package)


def is_configured(tree: Tree, package: Package) -> bool:
    """Return whether the package has a config with code to check."""
    path = join_path(package.folder, CONFIG)
    if path not in tree:
        return False
    config = _read_config(tree, path)
    inner = [each for each in node_packages(tree) if each.folder in package.members]
    # A workspace's config that names no files is there for its members to extend.
    is_shared = not config.keys() & {"include", "files", "references"} and any(
        join_path(each.folder, CONFIG) in tree for each in inner
    )
    has_code = bool(inner or own_files(tree, package, *SUFFIXES, ".vue"))
    return has_code and not is_shared and bool(projects(tree, package, path))


def projects(tree: Tree, package: Package, path: str) -> list[str]:
    """Return `path` and the configs that it refers to, less empty ones and other packages' own."""
    found, waiting = {path: None}, [path]
    while waiting:
        for other in references(tree, waiting.pop()):
            owner = package_at(tree, folder_of(other)) or package
            is_others = owner != package and other == join_path(owner.folder, CONFIG)
            if other not in found and not (is_others and _has_typescript(tree, owner)):
                found[other] = None
                waiting.append(other)
    return [each for each in found if not _only_refers(_read_config(tree, each))]


def named_by(tree: Tree, folder: str, words: Sequence[str]) -> str | None:
    """Return the config that a command gives to tsc, or None if it names files in its place."""
    operands = [word.rpartition("=")[2] for word in words[1:] if "=" in word or word[:1] != "-"]
    for path in (join_path(folder, word) for word in operands):
        if path.endswith(".json") and path in tree:
            return path
        if join_path(path, CONFIG) in tree:
            return join_path(path, CONFIG)
    names_files = any(word.endswith(SUFFIXES) for word in operands)
    return (
        None if names_files or join_path(folder, CONFIG) not in tree else join_path(folder, CONFIG)
    )


def references(tree: Tree, path: str) -> list[str]:
    """Return the paths of the configs that `path` refers to."""
    listed = _read_config(tree, path).get("references")
    entries = listed if isinstance(listed, list) else ()
    paths = (join_path(folder_of(path), str(e.get("path"))) for e in entries if isinstance(e, dict))
    return [each if each.endswith(".json") else join_path(each, CONFIG) for each in paths]


def _read_config(tree: Tree, path: str) -> Mapping[str, Any]:
    # Safe: a broken one reads as empty. tsc is run on it all the same, and its error blocks.
    return settings.read_json(tree, path, comments=True)


def _has_typescript(tree: Tree, package: Package) -> bool:
    return calls_for(tree, package, "tsc", "typescript")


def _only_refers(config: Mapping[str, Any]) -> bool:
    inputs = [config[key] for key in ("files", "include") if key in config]
    return bool(config.get("references") and inputs and not any(inputs))
