"""mypy's settings, and the files to give it where they name none."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from validate_core.api import (
    Check,
    Tree,
    folder_of,
    globs,
    installed_tools,
    is_within,
    join_path,
    looks_like_test,
    settings,
)
from validate_runners.common.tool_engine import scope
from validate_runners.common.tool_engine.settings_files import settings_file
from validate_runners.python.projects import is_aside, material_folders, python_projects, upwards

_BUILD_SCRIPTS = ("setup.py", "noxfile.py")


def read_settings(tree: Tree, path: str | None) -> Mapping[str, Any]:
    """Return mypy's section of a settings file. If it is broken, mypy gets all the product."""
    if path is None:
        return {}
    if path.endswith(".toml"):
        return settings.read_toml(tree, path, "tool", "mypy")
    return settings.read_ini(tree, path, "mypy")


def runs(
    tree: Tree, check: Check, options: Mapping[str, Any], arguments: Sequence[str]
) -> list[list[str]]:
    """Return the files and folders for each start of mypy. With none, it finds its own."""
    if named := shlex.split(check.options.get("paths", "")):
        matching = (f for p in named if "*" in p for f in tree.files if globs.matches(f, p))
        paths = [*(path for path in named if path in tree or tree.under(path)), *matching]
        return [paths] if paths else []
    if any(re.match(r"(-p|-m|--package|--module)(=|$)", word) for word in arguments):
        return [[]]
    if "hook" in check.options:
        is_given = scope.within(check.options, lambda path: f"{path}i" not in tree)
        return without_clashes(tree, list(filter(is_given, tree.under(".", ".py", ".pyi"))))
    if any(options.get(key) for key in ("files", "packages", "modules")):
        return [[]]
    return without_clashes(tree, sources(tree, check.cwd, options))


def sources(tree: Tree, folder: str, options: Mapping[str, Any]) -> list[str]:
    """Return the product's code in `folder`, or its tests if there is no other."""
    mypy = installed_tools()["mypy"]
    others = [
        *material_folders(tree),
        *(project for project in python_projects(tree) if settings_file(mypy, tree, project)),
    ]
    inner = [other for other in others if other != folder and is_within(other, folder)]
    excluded = _exclusions(options)
    files = [
        path
        for path in tree.under(folder, ".py", ".pyi")
        if f"{path}i" not in tree
        and not any(is_within(path, other) for other in inner)
        and not _is_excluded(posixpath.relpath(path, folder), excluded)
    ]
    return [path for path in files if _is_product(tree, path, folder)] or files


def without_clashes(tree: Tree, files: Sequence[str]) -> list[list[str]]:
    """Split `files` into runs with no two modules of one name, which mypy refuses."""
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


def _exclusions(options: Mapping[str, Any]) -> list[re.Pattern[str]]:
    """Return the patterns of `exclude`, which mypy applies only to files that it finds itself."""
    given = options.get("exclude") or []
    try:
        return [re.compile(str(p).strip()) for p in (given if isinstance(given, list) else [given])]
    except re.error:
        # Safe: nothing is excluded, so more is checked.
        return []


def _is_excluded(path: str, patterns: Sequence[re.Pattern[str]]) -> bool:
    spellings = (path, *(f"{folder}/" for folder in upwards(path)[1:-1]))
    return any(pattern.search(spelling) for spelling in spellings for pattern in patterns)
