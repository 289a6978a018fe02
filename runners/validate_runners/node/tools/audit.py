"""npm audit: planned for each workspace whose dependencies grew, or when a bar asks."""

from __future__ import annotations

from collections.abc import Iterator

from validate_core.api import (
    Check,
    Evidence,
    InputError,
    Job,
    MissingTool,
    PlanContext,
    lazy_imports,
)
from validate_runners.common.npm.packages import Package, node_packages, package_at
from validate_runners.common.tool_engine.scope import asked_for
from validate_runners.node.tools.dependencies import requested
from validate_runners.node.tools.package_tool import PackageTool

with lazy_imports():
    from validate_runners.common.npm import installed
    from validate_runners.node import locks
    from validate_runners.node.tools import advisories


class NpmAudit(PackageTool):
    def detect(self, context: PlanContext) -> Iterator[Check]:
        reason = asked_for(context, self.tool.planned_for)
        if context.always_audit and not reason:
            reason = "every round audits the dependencies"
        for package in node_packages(context.tree):
            is_root = package.root == package.folder
            if (
                is_root
                and (reason or _has_grown(context, package))
                and requested(context.tree, package)
            ):
                yield self.check(package.folder, reason or "the dependencies changed")

    def missing_tools(self, job: Job) -> Iterator[MissingTool]:
        if not job.which("npm"):
            yield MissingTool("npm", installed.INSTALL_NODE)
        yield from installed.missing(job, self.package(job), "node")

    def run(self, job: Job) -> Evidence:
        npm = job.find_tool("npm", hint=installed.INSTALL_NODE)
        return advisories.audit(job, self.package(job), [npm, *self.tool.command[1:]])


def _has_grown(context: PlanContext, root: Package) -> bool:
    """Return whether a dependency was added or changed. A removal brings no risk."""
    change, tree = context.change, context.tree
    manifests = {each.path for each in node_packages(tree) if each.root == root.folder}
    if change.paths.isdisjoint({*manifests, root.lock_file}):
        return False
    before = package_at(change.base_tree, root.folder)
    if before is None or requested(tree, root).keys() - requested(change.base_tree, before).keys():
        return True
    if root.lock_file is None or root.lock_file not in change.paths:
        return False
    try:
        now = locks.pins(root.lock_file, tree.read_source(root.lock_file))
        at_base = locks.pins(root.lock_file, change.base_tree.read_source(root.lock_file))
    except InputError:
        # Safe: the audit is planned, and reports the broken file.
        return True
    return bool(set(now) - set(at_base))
