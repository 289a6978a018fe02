"""ESLint is planned for each package that configures it."""

from __future__ import annotations

from collections.abc import Iterator

from validate_core.api import LINT_MEASURES, Check, Survey, Tree, check_id_for, folder_of
from validate_runners.node import reach
from validate_runners.node.packages import Package, node_packages, package_at

NAME = "eslint"
PROVIDES = LINT_MEASURES
CONFIGS = ("eslint.config.*", ".eslintrc", ".eslintrc.*")
#: Each brings ESLint with it.
_BRINGERS = {"eslint", "react-scripts"}


def detect(survey: Survey) -> Iterator[Check]:
    for package in node_packages(survey.tree):
        if config := config_of(survey.tree, package):
            yield Check(
                check_id_for(NAME, package.folder),
                check_class="lint",
                cwd=package.folder,
                tool=NAME,
                reason=f"{config} configures it",
                provides=PROVIDES,
                folders=() if package.members else reach.folders(survey.change.tree, package),
            )


def config_of(tree: Tree, package: Package) -> str | None:
    """None also where ESLint is no dependency: a config alone is an editor's, or left over."""
    root = package_at(tree, package.root) or package
    if _BRINGERS.isdisjoint({*package.dependencies, *root.dependencies}):
        return None
    named = (path for path in tree.named(*CONFIGS) if folder_of(path) == package.folder)
    return next(named, package.path if "eslintConfig" in package.manifest else None)
