"""Which tool answers for each class of check."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from validate_core.api import (
    COVERAGE_MEASURES,
    TEST_MEASURES,
    Check,
    Evidence,
    Fault,
    InputError,
    Job,
    Location,
    MissingTool,
    PlanContext,
    Tree,
    did_you_mean,
)
from validate_runners.common.npm import installed
from validate_runners.common.npm.packages import Package, node_packages, package_at
from validate_runners.node import audit, coverage, eslint, launch, sources, suites, tsc

_TESTS = ("tests", "coverage")
_STATIC = {"lint": eslint, "build": tsc, "audit": audit}


def detect(context: PlanContext) -> list[Check]:
    checks = [c for tool in (suites, tsc, eslint, audit) for c in tool.detect(context)]
    return (
        [replace(check, folders=()) for check in checks] if _renames_a_package(context) else checks
    )


def _renames_a_package(context: PlanContext) -> bool:
    """Those that use a renamed package would seem to mean one from the registry."""
    change = context.change
    if not any(path.endswith("package.json") for path in change.paths):
        return False
    before = {package.name for package in node_packages(change.base_tree)}
    return not before <= {package.name for package in node_packages(change.tree)}


def complete(check: Check, context: PlanContext) -> Check:
    if check.check_class == "gate" and not check.command:
        check = replace(check, check_class="tests")
    package = _package(context.tree, check)
    script = check.options.get("script")
    if script and script not in package.scripts:
        hint = did_you_mean(script, package.scripts)
        raise InputError(f"{package.path} has no script `{script}`; {hint}")
    if check.check_class in _TESTS:
        steps = suites.declared_steps(context.tree, package, check)
        tool = next((step.framework for step in steps if step.kind == "test"), "")
        provides = suites.provides(context)
        if check.check_class == "coverage":
            provides = TEST_MEASURES + COVERAGE_MEASURES
        if check.command and (check.reports or not tool):
            provides = ()
        locks = (f"node:{package.folder}",)
        return replace(check, tool=tool or "node-tests", provides=provides, locks=locks)
    if check.command:
        return replace(check, tool=package.manager)
    if check.check_class not in _STATIC:
        raise InputError(
            f"the `node` runner has no `{check.check_class}` check of its own: give a `command`,"
            " or use the class tests, coverage, lint, build or audit"
        )
    static = _STATIC[check.check_class]
    return replace(check, tool=static.NAME, provides=static.PROVIDES)


def run(job: Job) -> Evidence:
    from validate_runners.node import audit_run, eslint_run, execution, tsc_run

    check = job.check
    package = _package(job.settings.tree, check)
    if package.broken:
        cause, line = package.broken
        return Evidence(errors=(Fault(f"{package.path} {cause}", Location(package.path, line)),))
    if check.check_class in _TESTS or check.tool == suites.SETUP:
        return execution.run(job, package)
    if check.command:
        return job.run_declared(env=launch.environment(job, package))
    runs = {"lint": eslint_run.run, "build": tsc_run.run, "audit": audit_run.run}
    return runs[check.check_class](job, package)


def cache_key(job: Job) -> str | None:
    """The setup step builds what others need, and a plain command may depend on anything."""
    check = job.check
    if check.tool == suites.SETUP or (check.command and not check.inputs):
        return None
    return installed.fingerprint(job, _package(job.settings.tree, check))


def test_files(check: Check, tree: Tree) -> list[str]:
    """None where part of the suite would miss a coverage threshold, or can't be told apart."""
    from validate_runners.node.coverage_scope import has_threshold
    from validate_runners.node.frameworks import TAP

    package = _package(tree, check)
    if check.check_class not in _TESTS or check.reports:
        return []
    used = {s.framework for s in suites.declared_steps(tree, package, check) if s.kind == "test"}
    if not used or used & set(TAP) or has_threshold(sources.test_settings(tree, package)):
        return []
    tested = suites.tested_with(tree, package)
    return [path for each in tested for path in sources.test_sources(tree, each)]


def missing_tools(job: Job) -> Iterator[MissingTool]:
    check, tree = job.check, job.settings.tree
    package = _package(tree, check)
    programs = ["node"]
    if check.check_class in _TESTS:
        steps = suites.declared_steps(tree, package, check)
        programs += [step.program for step in steps if step.kind == "test"]
    elif check.tool == audit.NAME and not job.which("npm"):
        yield MissingTool("npm", installed.INSTALL_NODE)
    elif check.tool in (eslint.NAME, tsc.NAME):
        programs.append(tsc.program(package) if check.tool == tsc.NAME else eslint.NAME)
    yield from dict.fromkeys(t for name in programs for t in installed.missing(job, package, name))
    measured = "vitest" in programs and coverage.is_wanted(job)
    if measured and not coverage.vitest_providers(job, package):
        add_command = package.add_command(coverage.VITEST_PROVIDER)
        yield MissingTool(coverage.VITEST_PROVIDER, job.from_root(add_command))


def _package(tree: Tree, check: Check) -> Package:
    return package_at(tree, check.cwd) or Package(check.cwd)
