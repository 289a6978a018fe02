"""mypy's settings, and the files to give it where they name none."""

from __future__ import annotations

import configparser
import posixpath
import re
from collections.abc import Mapping, Sequence
from typing import Any

from validate_core.api import Tree, folder_of, is_within, join_path, looks_like_test, settings
from validate_runners.python.projects import is_aside, material_folders, python_projects, upwards
from validate_runners.python.tools.type_checkers import settings_file

_BUILD_SCRIPTS = ("setup.py", "noxfile.py")


def read_settings(tree: Tree, path: str | None) -> Mapping[str, Any]:
    if path is None or path.endswith(".toml"):
        return settings.read_toml(tree, path, "tool", "mypy") if path else {}
    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_string(tree.read_source(path))
        return dict(parser["mypy"])
    except (configparser.Error, KeyError):
        # Safe: mypy then gets all of the product's files.
        return {}


def sources(tree: Tree, folder: str, settings: Mapping[str, Any]) -> list[str]:
    """The product's code in `folder`, by paths from the root; its tests if there is no other."""
    others = [
        *material_folders(tree),
        *(project for project in python_projects(tree) if settings_file(tree, project, "mypy")),
    ]
    inner = [other for other in others if other != folder and is_within(other, folder)]
    excluded = _exclusions(settings)
    files = [
        path
        for path in tree.under(folder, ".py", ".pyi")
        if f"{path}i" not in tree
        and not any(is_within(path, other) for other in inner)
        and not _is_excluded(posixpath.relpath(path, folder), excluded)
    ]
    return [path for path in files if _is_product(tree, path, folder)] or files


def without_clashes(tree: Tree, files: Sequence[str]) -> list[list[str]]:
    """mypy refuses two modules of one name, so each import root with a clash is a run apart."""
    by_root: dict[str, dict[str, str]] = {}
    for path in files:
        root = next((f for f in upwards(folder_of(path)) if not _is_package(tree, f)), ".")
        top = posixpath.relpath(path, root).partition("/")[0].partition(".")[0]
        by_root.setdefault(root, {})[path] = top
    runs: list[tuple[set[str], list[str]]] = []
    for modules in by_root.values():
        names = set(modules.values())
        run = next((run for run in runs if run[0].isdisjoint(names)), None)
        if run is None:
            runs.append(run := (set(), []))
        run[0].update(names)
        run[1].extend(modules)
    return [paths for _, paths in runs]


def _is_package(tree: Tree, folder: str) -> bool:
    return any(join_path(folder, name) in tree for name in ("__init__.py", "__init__.pyi"))


def _is_product(tree: Tree, path: str, folder: str) -> bool:
    if _is_package(tree, folder_of(path)) and _is_package(tree, folder_of(folder_of(path))):
        # Inside a package, `templates` or `docs` is just a name.
        return not looks_like_test(posixpath.relpath(path, folder)) and "vendor" not in path
    name = posixpath.relpath(path, folder)
    is_script = posixpath.basename(name) in _BUILD_SCRIPTS
    return not (is_script or looks_like_test(name) or is_aside(path, folder))


def _exclusions(settings: Mapping[str, Any]) -> list[re.Pattern[str]]:
    """mypy applies `exclude` only to files that it finds by itself."""
    given = settings.get("exclude") or []
    try:
        return [re.compile(str(p).strip()) for p in (given if isinstance(given, list) else [given])]
    except re.error:
        # Safe: nothing is excluded, so more is checked.
        return []


def _is_excluded(path: str, patterns: Sequence[re.Pattern[str]]) -> bool:
    spellings = (path, *(f"{folder}/" for folder in upwards(path)[1:-1]))
    return any(pattern.search(spelling) for spelling in spellings for pattern in patterns)
