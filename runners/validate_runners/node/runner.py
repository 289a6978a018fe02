"""The `node` runner, which hands each check to its tool."""

from __future__ import annotations

import logging
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from validate_core.api import (
    BuildOutput,
    Check,
    Evidence,
    Fault,
    InputError,
    Job,
    Location,
    MissingTool,
    PlanContext,
    Runner,
    Tree,
    did_you_mean,
    lazy_imports,
)
from validate_runners.common import building

with lazy_imports():
    from validate_runners.common.npm import installed, packages
    from validate_runners.common.tool_engine import adapter
    from validate_runners.node import (
        build,
        build_output,
        copies,
        coverage,
        coverage_scope,
        execution,
        frameworks,
        launch,
        sources,
        suites,
    )

logger = logging.getLogger(__name__)

_TEST_CLASSES = ("tests", "coverage")
_STATIC_TOOLS = {"build": "tsc", "lint": "eslint", "audit": "npm-audit"}
_BYPRODUCTS = (
    *("node_modules", ".nyc_output/", ".eslintcache", "*.tsbuildinfo", ".turbo/"),
    *("**/.yarn/install-state.gz", "**/coverage/tmp/", "**/coverage/lcov-report/"),
    *("**/coverage/lcov.info", "**/coverage/coverage-*.json"),
)


class NodeRunner(Runner):
    name = "node"
    suffixes = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
    options = ("script", "project", "args", "rule")
    learnings = Path(__file__).with_name("learnings")

    def detect(self, context: PlanContext) -> Iterable[Check]:
        if not context.tree.named("package.json", "*.test.js", "*.test.[cm]js"):
            return ()
        checks = list(suites.detect(context))
        for name in _STATIC_TOOLS.values():
            checks += adapter.adapter_for(name).detect(context)
        if building.MEASURE in context.wanted:
            checks = list(build.with_builds(context, checks))
        checks = suites.with_setup(context.tree, checks)
        if _renames_a_package(context):
            logger.debug("a package lost its name, so every node check depends on every folder")
            return [replace(check, folders=()) for check in checks]
        return checks

    def complete(self, check: Check, context: PlanContext) -> Check:
        if check.check_class == "gate" and not check.command:
            check = replace(check, check_class="tests")
        package = _package(context.tree, check)
        script = check.options.get("script")
        if script and script not in package.scripts:
            hint = did_you_mean(script, package.scripts)
            raise InputError(f"{package.path} has no script `{script}`; {hint}")
        if check.check_class in _TEST_CLASSES:
            return suites.complete(check, context, package)
        if check.command:
            return replace(check, tool=package.manager)
        if check.check_class not in _STATIC_TOOLS:
            raise InputError(
                f"the `node` runner has no `{check.check_class}` check of its own: give a"
                " `command`, or use the class tests, coverage, lint, build or audit"
            )
        check = adapter.adapter_for(_STATIC_TOOLS[check.check_class]).complete(check)
        if check.check_class == "build" and building.MEASURE in context.wanted:
            return replace(check, provides=(*check.provides, building.MEASURE))
        return check

    def run(self, job: Job) -> Evidence:
        check = job.check
        package = _package(job.settings.tree, check)
        if package.broken:
            cause, line = package.broken
            error = Fault(f"{package.path} {cause}", Location(package.path, line))
            return Evidence(errors=(error,))
        if check.check_class in _TEST_CLASSES or check.tool in (suites.SETUP, suites.CLOSING):
            return execution.run(job, package)
        if check.command:
            return job.run_declared(env=launch.environment(job, package))
        if check.tool == build.TOOL:
            return build.compile_sources(job, package)
        found = adapter.adapter_for(check.tool).run(job)
        return build.with_type_errors(job, found) if check.tool == "tsc" else found

    def cache_key(self, job: Job) -> str | None:
        """Return None for the setup step, which others need, and a command without `inputs`."""
        check = job.check
        if check.tool in (suites.SETUP, suites.CLOSING) or (check.command and not check.inputs):
            return None
        if check.tool in _STATIC_TOOLS.values():
            return adapter.adapter_for(check.tool).cache_key(job)
        return installed.fingerprint(job, _package(job.settings.tree, check))

    def test_files(self, check: Check, tree: Tree) -> Iterable[str]:
        """Return none if a part of the suite would miss a coverage threshold, or prints TAP."""
        package = _package(tree, check)
        if check.check_class not in _TEST_CLASSES or check.reports:
            return []
        steps = suites.declared_steps(tree, package, check)
        used = {step.framework for step in steps if step.kind == "test"}
        if not used or used & set(frameworks.TAP):
            return []
        if coverage_scope.has_threshold(sources.test_settings(tree, package)):
            return []
        return list(suites.test_files(tree, suites.tested_with(tree, package)))

    def missing_tools(self, job: Job) -> Iterator[MissingTool]:
        check, tree = job.check, job.settings.tree
        if check.tool in _STATIC_TOOLS.values():
            yield from adapter.adapter_for(check.tool).missing_tools(job)
            return
        package = _package(tree, check)
        programs = ["node"]
        if check.check_class in _TEST_CLASSES:
            steps = suites.declared_steps(tree, package, check)
            programs += [step.program for step in steps if step.kind == "test"]
        missing = (tool for name in programs for tool in installed.missing(job, package, name))
        yield from dict.fromkeys(missing)
        needs_provider = "vitest" in programs and coverage.is_wanted(job)
        if needs_provider and not coverage.vitest_providers(job, package):
            command = package.add_command(coverage.VITEST_PROVIDER)
            yield MissingTool(coverage.VITEST_PROVIDER, job.from_root(command))

    def byproducts(self, root: Path) -> Iterable[str]:
        if (root / "package.json").is_file():
            return (*_BYPRODUCTS, "/coverage/")
        return _BYPRODUCTS

    def prepare_copy(self, origin: Path, copy: Path, tree: Tree) -> None:
        if tree.named("package.json"):
            copies.prepare(origin, copy, tree)

    def build_outputs(self, job: Job, changed: Collection[str]) -> Iterable[BuildOutput]:
        if not job.settings.tree.named("package.json"):
            return ()
        return build_output.find(job, changed)

    def isolate(
        self, origin: Path, copy: Path, tree: Tree, env: Mapping[str, str]
    ) -> Mapping[str, str]:
        """Give the copy its own global prefix, or `npm link` would point the user's at the copy."""
        if not tree.named("package.json"):
            return {}
        prefix = copy.with_name(".npm-global")
        (prefix / "lib").mkdir(parents=True, exist_ok=True)
        path = os.pathsep.join([str(prefix / "bin"), env.get("PATH", os.defpath)])
        return {"npm_config_prefix": str(prefix), "NPM_CONFIG_PREFIX": str(prefix), "PATH": path}


def _package(tree: Tree, check: Check) -> packages.Package:
    return packages.package_at(tree, check.cwd) or packages.Package(check.cwd)


def _renames_a_package(context: PlanContext) -> bool:
    """Return whether a package's name is gone: its users would seem to mean the registry's."""
    change = context.change
    if not any(path.endswith("package.json") for path in change.paths):
        return False
    before = {package.name for package in packages.node_packages(change.base_tree)}
    after = {package.name for package in packages.node_packages(change.tree)}
    return not before <= after
