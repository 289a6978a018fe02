"""The audit is planned for each workspace whose dependencies grew, or when a bar asks."""

from __future__ import annotations

from collections.abc import Iterator

from validate_core.api import Check, InputError, PlanContext, Tree, check_id_for
from validate_runners.common.npm.packages import Package, node_packages, package_at
from validate_runners.common.scope import asked_for

NAME = "npm-audit"
PROVIDES = ("findings_total", "vulnerabilities")
_LOCAL = ("workspace:", "file:", "link:", "portal:")


def detect(context: PlanContext) -> Iterator[Check]:
    standing = asked_for(context, ["vulnerabilities"])
    if context.always_audit and not standing:
        standing = "every round audits the dependencies"
    for package in node_packages(context.tree):
        is_root = package.root == package.folder
        if is_root and (standing or _has_grown(context, package)) and asked(context.tree, package):
            yield Check(
                check_id_for(NAME, package.folder),
                check_class="audit",
                cwd=package.folder,
                tool=NAME,
                reason=standing or "the dependencies changed",
                provides=PROVIDES,
            )


def asked(tree: Tree, root: Package) -> dict[tuple[str, str], Package]:
    """Each published package and range that the workspace installs, and who asks for it."""
    family = [each for each in node_packages(tree) if each.root == root.folder] or [root]
    own = {each.name for each in family}
    return {
        (name, wish): each
        for each in family
        for key in ("dependencies", "devDependencies", "optionalDependencies")
        if isinstance(listed := each.manifest.get(key), dict)
        for name, wish in listed.items()
        if isinstance(wish, str) and name not in own and not wish.startswith(_LOCAL)
    }


def _has_grown(context: PlanContext, root: Package) -> bool:
    """A dependency that is only removed brings no risk."""
    change, tree = context.change, context.tree
    manifests = {each.path for each in node_packages(tree) if each.root == root.folder}
    if change.paths.isdisjoint({*manifests, root.lock_file}):
        return False
    before = package_at(change.base_tree, root.folder)
    if before is None or asked(tree, root).keys() - asked(change.base_tree, before).keys():
        return True
    if root.lock_file is None or root.lock_file not in change.paths:
        return False
    from validate_runners.node.locks import pins

    try:
        now = pins(root.lock_file, tree.read_source(root.lock_file))
        return bool(
            set(now) - set(pins(root.lock_file, change.base_tree.read_source(root.lock_file)))
        )
    except InputError:
        # Safe: the audit is planned, and reports the broken file.
        return True
