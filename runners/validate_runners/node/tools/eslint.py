"""ESLint is planned for each package that configures it."""

from __future__ import annotations

from collections.abc import Iterator

from validate_core.api import LINT_MEASURES, Check, PlanContext, Tree, check_id_for, folder_of
from validate_runners.common.npm import reach
from validate_runners.common.npm.packages import Package, calls_for, node_packages

NAME = "eslint"
PROVIDES = LINT_MEASURES
CONFIGS = ("eslint.config.*", ".eslintrc", ".eslintrc.*")
#: Each brings ESLint with it.
_BRINGERS = {"eslint", "react-scripts"}


def detect(context: PlanContext) -> Iterator[Check]:
    for package in node_packages(context.tree):
        if config := config_of(context.tree, package):
            yield Check(
                check_id_for(NAME, package.folder),
                check_class="lint",
                cwd=package.folder,
                tool=NAME,
                reason=f"{config} configures it",
                provides=PROVIDES,
                folders=() if package.members else reach.folders(context.change.tree, package),
            )


def config_of(tree: Tree, package: Package) -> str | None:
    """A config of the old kind, in a package that doesn't call for ESLint, is left over."""
    is_used = calls_for(tree, package, NAME, *_BRINGERS)
    configs = tree.named(*(CONFIGS if is_used else CONFIGS[:1]))
    named = (path for path in configs if folder_of(path) == package.folder)
    return next(named, package.path if is_used and "eslintConfig" in package.manifest else None)
