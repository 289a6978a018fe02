"""Builds the workspace's packages whose types or entry points a static check reads."""

from __future__ import annotations

import json
import re
import shlex

from validate_core.api import CheckError, Job, Tree, is_within, join_path
from validate_runners.common.npm.packages import Package, node_packages, used_folders
from validate_runners.common.own_checks import outward
from validate_runners.node import build_output, launch, sources

_ENTRY = re.compile(r'"(?:\./)?(\w[\w./-]*\.[cm]?[jt]s)"')


def build_if_needed(job: Job, package: Package) -> None:
    """Go on in a scratch copy, built, if a sibling's output is absent or its source changed."""
    tree = job.settings.tree
    # What the check needs has built them already.
    if job.check.needs:
        return
    used = set(used_folders(tree, package)) - {package.folder, package.root}
    siblings = [each for each in node_packages(tree) if each.folder in used]
    stale = [each for each in siblings if _is_stale(job, each)]
    ordered = [each for each in build_output.in_building_order(tree, stale) if each in stale]
    for builder in dict.fromkeys(build_output.build_script(tree, each) for each in ordered):
        if builder and not outward.reaches_out(
            tree, builder[0].folder, builder[0].scripts[builder[1]]
        ):
            job.move_to_copy()
            owner, script = builder
            folder = shlex.quote(str(job.settings.root / owner.folder))
            manager = owner.manager if job.which(owner.manager) else "npm"
            ended = launch.run(job, owner, f"cd {folder} && {manager} run {script}")
            if ended.exit:
                message = f"the `{script}` script of {owner.path} failed, and this check needs it"
                raise CheckError(f"{message}\n{ended.tail()}", cause="code")


def _is_stale(job: Job, package: Package) -> bool:
    tree = job.settings.tree
    outputs = _built_entries(tree, package)
    if not all((job.settings.root / path).exists() for path in outputs):
        return True
    changed = (path for path in job.settings.change.paths if is_within(path, package.folder))
    return bool(outputs) and any(sources.is_product(package, path, tree) for path in changed)


def _built_entries(tree: Tree, package: Package) -> list[str]:
    stated = json.dumps([package.manifest.get(key) for key in ("main", "types", "exports")])
    paths = (join_path(package.folder, name) for name in _ENTRY.findall(stated))
    return [path for path in paths if path not in tree]
