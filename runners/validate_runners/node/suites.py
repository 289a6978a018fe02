"""Which packages have tests to run, and with which steps."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from validate_core.api import (
    COVERAGE_MEASURES,
    TEST_MEASURES,
    Check,
    PlanContext,
    Tree,
    check_id_for,
    is_within,
)
from validate_runners.common.npm import reach
from validate_runners.common.npm.packages import Package, node_packages, package_at
from validate_runners.node import scripts, sources
from validate_runners.node.scripts import ScriptStep

SETUP = "node-setup"
CLOSING = "node-steps"
_OWN_PATTERNS = re.compile(r"includeSource|testMatch|testRegex")
_FRAMEWORK_IMPORT = re.compile(rb"""["'](vitest|node:test|@jest/globals|ava)["']""")
_COMMANDS = {"node:test": "node --test", "@jest/globals": "jest"}


def detect(context: PlanContext) -> Iterator[Check]:
    tree = context.tree
    for package in node_packages(tree) or _without_manifest(tree):
        if reason := _reason_to_test(context, package):
            tool = _first_framework(test_steps(tree, package)) or "node-tests"
            if "test" in package.scripts:
                place = package.place_of(tree, "scripts", "test")
                reason = f"{place} has the script `test`, and {reason}"
            yield Check(
                check_id_for(tool, package.folder),
                check_class="tests",
                cwd=package.folder,
                tool=tool,
                reason=reason,
                provides=_provides(context),
                locks=(f"node:{package.folder}",),
                folders=() if package.members else reach.folders(context.change.tree, package),
            )


def with_setup(tree: Tree, checks: Sequence[Check]) -> list[Check]:
    """Put what a workspace's `test` script does before and after its members' tests around them."""
    ordered = list(checks)
    for root in (package for package in node_packages(tree) if package.members):
        inner = [c for c in ordered if c.cwd in root.members and c.check_class != "audit"]
        place = root.place_of(tree, "scripts", "test")
        if inner and setup_steps(tree, root):
            name = check_id_for(SETUP, root.folder)
            ordered = [replace(c, needs=(name,)) if c in inner else c for c in ordered]
            reason = f"{place}: the workspace's `test` script does this before its packages' tests"
            ordered.append(Check(name, "node", "build", cwd=root.folder, tool=SETUP, reason=reason))
        if closing_steps(tree, root):
            name = check_id_for(CLOSING, root.folder)
            reason = f"{place}: the workspace's `test` script does this after its packages' tests"
            needs = tuple(check.check_id for check in inner if check.check_class == "tests")
            ordered.append(
                Check(name, "node", cwd=root.folder, needs=needs, tool=CLOSING, reason=reason)
            )
    return ordered


def complete(check: Check, context: PlanContext, package: Package) -> Check:
    """Fill in the tool, measures and lock of a declared `tests` or `coverage` check."""
    steps = declared_steps(context.tree, package, check)
    framework = _first_framework(steps)
    provides = _provides(context)
    if check.check_class == "coverage":
        provides = TEST_MEASURES + COVERAGE_MEASURES
    if check.command and (check.reports or not framework):
        provides = ()
    locks = (f"node:{package.folder}",)
    return replace(check, tool=framework or "node-tests", provides=provides, locks=locks)


def test_files(tree: Tree, packages: Iterable[Package]) -> Iterator[str]:
    """Yield the files that define tests in any of `packages`."""
    for package in packages:
        yield from sources.test_sources(tree, package)


def _first_framework(steps: Sequence[ScriptStep]) -> str:
    return next((step.framework for step in steps if step.kind == "test"), "")


def _provides(context: PlanContext) -> tuple[str, ...]:
    measured = not context.wanted.isdisjoint(COVERAGE_MEASURES)
    return TEST_MEASURES + (COVERAGE_MEASURES if measured else ())


def test_steps(tree: Tree, package: Package) -> list[ScriptStep]:
    """Return the `test` script's steps. If none runs tests, add the package's framework."""
    steps = scripts.steps_of(tree, package, "test")
    if _runs_tests(steps):
        return steps
    delegates = any(step.kind == "members" for step in steps)
    if not delegates and any(s.kind == "other" and s.script != "pretest" for s in steps):
        return steps
    for name in ("test:unit", "test:ci", "unit", "tests"):
        if _runs_tests(other := scripts.steps_of(tree, package, name)):
            return other
    command = default_command(tree, package)
    kept = [] if delegates else steps
    return kept + scripts.steps_in(tree, package, command)


def setup_steps(tree: Tree, package: Package) -> list[ScriptStep]:
    """Return the steps of a workspace's `test` script before it hands over to its members."""
    steps = scripts.steps_of(tree, package, "test") if package.members else []
    handover = next((i for i, step in enumerate(steps) if step.kind == "members"), 0)
    return [step for step in steps[:handover] if step.kind == "other"]


def closing_steps(tree: Tree, package: Package) -> list[ScriptStep]:
    """Return the steps of a workspace's `test` script after it has handed over to its members."""
    steps = scripts.steps_of(tree, package, "test")
    handover = next((i for i, step in enumerate(steps) if step.kind == "members"), len(steps))
    return [] if _runs_tests(steps) else [step for step in steps[handover:] if step.kind == "other"]


def tested_with(tree: Tree, package: Package) -> list[Package]:
    """Return the package, and those inside it that leave their tests to it."""
    inner = (p for p in node_packages(tree) if p != package and is_within(p.folder, package.folder))
    return [package, *(each for each in inner if _testing_package(tree, each) == package)]


def declared_steps(tree: Tree, package: Package, check: Check) -> list[ScriptStep]:
    """Return the steps of the check's `command` or `script`, else of the `test` script."""
    if check.command:
        return scripts.steps_in(tree, replace(package, folder=check.cwd), check.command)
    if script := check.options.get("script"):
        return scripts.steps_of(tree, package, script)
    return test_steps(tree, package)


def _reason_to_test(context: PlanContext, package: Package) -> str | None:
    """Return why the package gets a test check, or None if it gets none."""
    tree = context.tree
    if package.broken:
        return f"{package.path} can't be read" if package.path in context.change.paths else None
    if _testing_package(tree, package) != package:
        return None
    tested = tested_with(tree, package)
    if path := next((path for each in tested for path in sources.test_sources(tree, each)), None):
        return f"it has tests, such as {path}"
    base = context.change.base_tree if context.change.files else tree
    if any(is_within(path, package.folder) for path in context.change.paths):
        before = (path for each in tested for path in sources.test_sources(base, each))
        if path := next((path for path in before if _was_not_renamed(context, path)), None):
            return f"it had tests at the base, such as {path}"
    runs = _runs_tests(scripts.steps_of(tree, package, "test")) and not package.members
    if runs and _OWN_PATTERNS.search(sources.test_settings(tree, package)):
        return "its settings say where its tests are"
    return None


def _was_not_renamed(context: PlanContext, path: str) -> bool:
    return not any(f.old_path == path and f.status == "renamed" for f in context.change.files)


def _testing_package(tree: Tree, package: Package) -> Package:
    """Return the package that runs its tests: itself, or with no `test` script an outer one."""
    if package.folder == "." or any(
        step.kind != "idle" for step in scripts.steps_of(tree, package, "test")
    ):
        return package
    around = [
        p for p in node_packages(tree) if p != package and is_within(package.folder, p.folder)
    ]
    running = (p for p in reversed(around) if _runs_tests(scripts.steps_of(tree, p, "test")))
    return next(running, package)


def _runs_tests(steps: Sequence[ScriptStep]) -> bool:
    return any(step.kind == "test" for step in steps)


def default_command(tree: Tree, package: Package) -> str:
    """Return the command of the framework that its tests import or it depends on, or ""."""
    for path in sources.test_sources(tree, package):
        if imported := _FRAMEWORK_IMPORT.search(tree.read_bytes(path)):
            return _COMMANDS.get(imported[1].decode(), imported[1].decode())
    root = package_at(tree, package.root) or package
    known = ("vitest", "jest", "mocha")
    return next((n for each in (package, root) for n in known if n in each.dependencies), "")


def _without_manifest(tree: Tree) -> tuple[Package, ...]:
    """Return a package for the root if its tests use `node --test`, which needs no manifest."""
    named = tree.named("*.test.js", "*.test.mjs", "*.test.cjs")
    package = Package(".")
    return (package,) if named and default_command(tree, package) == "node --test" else ()
