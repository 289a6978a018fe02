"""osv-scanner, for lock files of any ecosystem."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from validate_core.api import Check, Evidence, Job, MissingTool, PlanContext, Tree
from validate_runners.common import scope

NAME = "osv-scanner"
PROVIDES = ("findings_total", "vulnerabilities")
SETTINGS = "osv-scanner.toml"
INSTALL = "conda install -c conda-forge osv-scanner"
#: No other runner audits these.
_ONLY_OURS = (
    *("go.mod", "Cargo.lock", "Gemfile.lock", "gems.locked", "composer.lock", "conan.lock"),
    *("pom.xml", "gradle.lockfile", "buildscript-gradle.lockfile", "mix.lock", "pubspec.lock"),
    *("renv.lock", "stack.yaml.lock", "cabal.project.freeze"),
)
_ALL = (
    *_ONLY_OURS,
    *("package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "packages.lock.json"),
    *("packages.config", "requirements*.txt", "Pipfile.lock", "poetry.lock", "pdm.lock", "uv.lock"),
)
_MATERIAL = re.compile(r"(^|/)(node_modules|vendor|_*fixtures?_*|test_?data|src/test/resources)/")


def detect(context: PlanContext) -> Iterator[Check]:
    asked = scope.asked_for(context, ["vulnerabilities"])
    configured = context.tree.named(SETTINGS)
    if not (configured or asked) or not (
        files := manifests(context.tree, all_kinds=bool(configured))
    ):
        return
    changed = sorted(context.change.paths.intersection([*files, *configured]))
    if asked or changed or context.always_audit:
        reason = asked or f"{configured[0]} configures it"
        reason += f", and {changed[0]} changed" if changed else ""
        yield Check(
            NAME, runner="lint", check_class="audit", tool=NAME, reason=reason, provides=PROVIDES
        )


def run(job: Job) -> Evidence:
    from validate_runners.tools.definitions import osv_run

    return osv_run.run(job)


def cache_key(job: Job) -> str | None:
    """Never remembered: an advisory may appear at any time."""
    return None


def missing_tools(job: Job) -> Iterator[MissingTool]:
    if not job.which(*job.check.tool_bins or [NAME]):
        yield MissingTool(NAME, INSTALL)


def manifests(tree: Tree, *, all_kinds: bool) -> Sequence[str]:
    named = tree.named(*(_ALL if all_kinds else _ONLY_OURS))
    return [path for path in named if not _MATERIAL.search(path)]
