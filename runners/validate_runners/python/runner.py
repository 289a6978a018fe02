"""The `python` runner, which hands each check to its tool."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from validate_core.api import (
    COVERAGE_MEASURES,
    BuildOutput,
    Check,
    Evidence,
    InputError,
    Job,
    MissingTool,
    NotRun,
    PlanContext,
    Runner,
    Tree,
    installed_tools,
    lazy_imports,
)
from validate_runners.common import building
from validate_runners.common.own_checks import reader
from validate_runners.python import environment, suites
from validate_runners.python.projects import python_projects

with lazy_imports():
    from validate_runners.common.tool_engine import adapter, settings_files
    from validate_runners.python import build, copies, execution, extensions, own_suite

_TYPE_CHECKERS = ("mypy", "pyright")
_AUDITOR = "pip-audit"
_BYPRODUCTS = (
    *("__pycache__/", "*.pyc", "*.egg-info/", ".eggs/", ".venv/", ".tox/", ".nox/", "htmlcov/"),
    *(".pytest_cache/", ".mypy_cache/", ".hypothesis/", ".benchmarks/", ".coverage", ".coverage.*"),
)


class PythonRunner(Runner):
    name = "python"
    suffixes = (".py", ".pyi")
    options = (
        "service",
        "osv_url",
        "args",
        "start",
        "paths",
        "hook",
        "env",
        "packages",
        "isolated",
        "framework",
    )
    learnings = Path(__file__).with_name("learnings")

    def detect(self, context: PlanContext) -> Iterable[Check]:
        folders = python_projects(context.tree)
        yield from suites.detect(context, folders)
        adapters = map(adapter.adapter_for, _TYPE_CHECKERS)
        type_checks = [check for each in adapters for check in each.detect(context)]
        yield from sorted(type_checks, key=lambda check: check.cwd)
        yield from adapter.adapter_for(_AUDITOR).detect(context)
        if building.MEASURE in context.wanted:
            yield from build.detect(context, folders)

    def not_run(self, context: PlanContext) -> Iterable[NotRun]:
        is_open = reader.steps(context.tree) and context.wanted.isdisjoint(COVERAGE_MEASURES)
        return dict.fromkeys(own_suite.floors_not_kept(context.tree)) if is_open else ()

    def complete(self, check: Check, context: PlanContext) -> Check:
        if check.check_class in suites.CLASSES:
            return suites.complete(check, context)
        if check.command:
            return replace(check, tool=next(iter(check.tool_bins), "python"))
        if check.check_class == "gate":
            return suites.complete(replace(check, check_class="tests"), context)
        if check.check_class == "audit":
            return adapter.adapter_for(_AUDITOR).complete(check)
        if check.check_class == "build":
            return build.complete(check)
        if check.check_class == "lint":
            return adapter.adapter_for(_type_checker(check, context)).complete(check)
        raise InputError(
            f"the `python` runner has no command of its own for the class `{check.check_class}`: "
            "add a `command`, or use tests, coverage, build, lint (types) or audit"
        )

    def run(self, job: Job) -> Evidence:
        if _is_observed(job.check):
            return execution.run(job)
        if job.check.check_class == "build":
            return build.run(job)
        return adapter.adapter_for(job.check.tool).run(job)

    def cache_key(self, job: Job) -> str | None:
        if _is_observed(job.check):
            return suites.cache_key(job)
        if job.check.check_class == "build":
            # A build backend's version is seldom pinned.
            return None
        return adapter.adapter_for(job.check.tool).cache_key(job)

    def test_files(self, check: Check, tree: Tree) -> Iterable[str]:
        return suites.shardable_files(check, tree)

    def missing_tools(self, job: Job) -> Iterable[MissingTool]:
        if _is_observed(job.check):
            return list(suites.missing_tools(job))
        if job.check.check_class == "build":
            return ()
        return list(adapter.adapter_for(job.check.tool).missing_tools(job))

    def byproducts(self, root: Path) -> Iterable[str]:
        return (*_BYPRODUCTS, *(f"/{path.relative_to(root)}/" for path in _environments(root)))

    def prepare_copy(self, origin: Path, copy: Path, tree: Tree) -> None:
        copies.prepare(origin, copy, tree, _environments(origin))

    def build_outputs(self, job: Job, changed: Collection[str]) -> Iterable[BuildOutput]:
        return extensions.find(job, changed)

    def isolate(
        self, origin: Path, copy: Path, tree: Tree, env: Mapping[str, str]
    ) -> Mapping[str, str]:
        return copies.isolate(origin, copy, tree, env)


def _environments(root: Path) -> Iterator[Path]:
    """Yield the virtual environments near the root. A package named `venv` is none."""
    homes = [str(root), *(entry.path for entry in os.scandir(root) if os.path.isdir(entry))]
    candidates = (Path(home, name) for home in homes for name in ("", *environment.VENV_NAMES))
    return (path for path in candidates if path != root and _is_environment(path))


def _is_environment(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg") and os.path.lexists(folder / "bin" / "python")


def _is_observed(check: Check) -> bool:
    """Return whether the check runs with the observer inside it."""
    return bool(check.command) or check.check_class in suites.CLASSES


def _type_checker(check: Check, context: PlanContext) -> str:
    if check.tool_bins:
        return "pyright" if "pyright" in check.tool_bins[0] else "mypy"
    for name in _TYPE_CHECKERS:
        if settings_files.settings_file(installed_tools()[name], context.tree, check.cwd):
            return name
    return "mypy"
