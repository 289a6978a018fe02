"""The `node` runner: hands each check to its tool. A repository with no JavaScript loads none."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from validate_core.api import (
    BuildOutput,
    Check,
    Evidence,
    Job,
    MissingTool,
    PlanContext,
    Runner,
    Tree,
)

_BYPRODUCTS = (
    *("node_modules", ".nyc_output/", ".eslintcache", "*.tsbuildinfo", ".turbo/"),
    *("**/.yarn/install-state.gz", "**/coverage/tmp/", "**/coverage/lcov-report/"),
    *("**/coverage/lcov.info", "**/coverage/coverage-*.json"),
)


class NodeRunner(Runner):
    name = "node"
    suffixes = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
    options = ("script", "project")
    learnings = Path(__file__).with_name("learnings")

    def detect(self, context: PlanContext) -> Iterable[Check]:
        if not context.tree.named("package.json", "*.test.js", "*.test.[cm]js"):
            return ()
        from validate_runners.node import checks

        return checks.detect(context)

    def complete(self, check: Check, context: PlanContext) -> Check:
        from validate_runners.node import checks

        return checks.complete(check, context)

    def run(self, job: Job) -> Evidence:
        from validate_runners.node import checks

        return checks.run(job)

    def cache_key(self, job: Job) -> str | None:
        from validate_runners.node import checks

        return checks.cache_key(job)

    def test_files(self, check: Check, tree: Tree) -> Iterable[str]:
        from validate_runners.node import checks

        return checks.test_files(check, tree)

    def missing_tools(self, job: Job) -> Iterable[MissingTool]:
        from validate_runners.node import checks

        return checks.missing_tools(job)

    def byproducts(self, root: Path) -> Iterable[str]:
        return _BYPRODUCTS + (("/coverage/",) if (root / "package.json").is_file() else ())

    def prepare_copy(self, origin: Path, copy: Path, tree: Tree) -> None:
        if tree.named("package.json"):
            from validate_runners.node import copies

            copies.prepare(origin, copy, tree)

    def build_outputs(self, job: Job, changed: Collection[str]) -> Iterable[BuildOutput]:
        if not job.settings.tree.named("package.json"):
            return ()
        from validate_runners.node import build_output

        return build_output.find(job, changed)

    def isolate(
        self, origin: Path, copy: Path, tree: Tree, env: Mapping[str, str]
    ) -> Mapping[str, str]:
        """`npm link` would point the user's global package at the copy."""
        if not tree.named("package.json"):
            return {}
        prefix = copy.with_name(".npm-global")
        (prefix / "lib").mkdir(parents=True, exist_ok=True)
        path = os.pathsep.join([str(prefix / "bin"), env.get("PATH", os.defpath)])
        return {"npm_config_prefix": str(prefix), "NPM_CONFIG_PREFIX": str(prefix), "PATH": path}
