"""When tsc is planned, and which of a package's configs it checks."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from validate_core.api import Check, PlanContext, Tree, check_id_for, folder_of, join_path
from validate_runners.common.npm import reach
from validate_runners.common.npm.packages import (
    SUFFIXES,
    TYPESCRIPT,
    Package,
    calls_for,
    node_packages,
    own_files,
    package_at,
)
from validate_runners.common.scope import asked_for

NAME = "tsc"
PROVIDES = ("findings_total", "type_errors")
CONFIG = "tsconfig.json"
_STRING = r'("(?:\\.|[^"\\])*")'


def detect(context: PlanContext) -> Iterator[Check]:
    for package in node_packages(context.tree):
        if is_checked(context.tree, package) or _is_implied(context, package):
            yield Check(
                check_id_for(NAME, package.folder),
                check_class="build",
                cwd=package.folder,
                tool=NAME,
                reason=f"{join_path(package.folder, CONFIG)} configures it",
                provides=PROVIDES,
                folders=() if package.members else reach.folders(context.change.tree, package),
            )


def program(package: Package) -> str:
    return "vue-tsc" if "vue-tsc" in package.dependencies else NAME


def is_checked(tree: Tree, package: Package) -> bool:
    return _is_configured(tree, package) and _has_typescript(tree, package)


def _is_implied(context: PlanContext, package: Package) -> bool:
    """TypeScript isn't declared, but it is installed, as a peer dependency is, or a bar asks."""
    if not _is_configured(context.tree, package):
        return False
    homes = (context.root / folder for folder in (package.folder, package.root, "."))
    is_installed = any((home / "node_modules/.bin" / NAME).is_file() for home in homes)
    is_wanted = is_installed or asked_for(context, ["type_errors"])
    return bool(is_wanted and own_files(context.tree, package, *TYPESCRIPT))


def _is_configured(tree: Tree, package: Package) -> bool:
    path = join_path(package.folder, CONFIG)
    if path not in tree:
        return False
    settings = read_config(tree, path)
    inner = [each for each in node_packages(tree) if each.folder in package.members]
    # A workspace's config that names no files is there for its members to extend.
    is_shared = not settings.keys() & {"include", "files", "references"} and any(
        join_path(each.folder, CONFIG) in tree for each in inner
    )
    has_code = bool(inner or own_files(tree, package, *SUFFIXES, ".vue"))
    return has_code and not is_shared and bool(projects(tree, package, path))


def projects(tree: Tree, package: Package, path: str) -> list[str]:
    """`path` and the configs that it refers to, less those that only refer or are another's."""
    found, waiting = {path: None}, [path]
    while waiting:
        for other in references(tree, waiting.pop()):
            owner = package_at(tree, folder_of(other)) or package
            is_others = owner != package and other == join_path(owner.folder, CONFIG)
            if other not in found and not (is_others and _has_typescript(tree, owner)):
                found[other] = None
                waiting.append(other)
    return [each for each in found if not _only_refers(read_config(tree, each))]


def references(tree: Tree, path: str) -> list[str]:
    listed = read_config(tree, path).get("references")
    entries = listed if isinstance(listed, list) else ()
    paths = (join_path(folder_of(path), str(e.get("path"))) for e in entries if isinstance(e, dict))
    return [each if each.endswith(".json") else join_path(each, CONFIG) for each in paths]


def read_config(tree: Tree, path: str) -> Mapping[str, Any]:
    """JSON with comments and last commas. Empty if it is broken, which tsc will report."""
    text = re.sub(rf"{_STRING}|//[^\n]*|/\*.*?\*/", r"\1", tree.read_source(path), flags=re.DOTALL)
    try:
        settings = json.loads(re.sub(rf"{_STRING}|,(?=\s*[\]}}])", r"\1", text))
    except (ValueError, RecursionError):
        # Safe: tsc is run on it all the same, and an error in its settings blocks.
        return {}
    return settings if isinstance(settings, dict) else {}


def _has_typescript(tree: Tree, package: Package) -> bool:
    return calls_for(tree, package, NAME, "typescript")


def _only_refers(settings: Mapping[str, Any]) -> bool:
    inputs = [settings[key] for key in ("files", "include") if key in settings]
    return bool(settings.get("references") and inputs and not any(inputs))
