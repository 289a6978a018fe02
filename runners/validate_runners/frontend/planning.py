"""The front-end checks that a repository calls for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from validate_core.api import TEST_MEASURES, Check, PlanContext, check_id_for, lazy_imports
from validate_runners.common.npm import bundlers, packages, reach
from validate_runners.common.serving import SERVING_LOCK
from validate_runners.frontend import TEST_CONFIGS, apps

with lazy_imports():
    from validate_runners.common.serving import addresses

SIZES = ("bundle_size", "bundle_gzip_size")
SCORES = ("performance_score", "accessibility_score", "best_practices_score", "seo_score")
TOOLS = {"build": "bundler", "tests": "playwright-test", "lint": "axe-core", "audit": "lighthouse"}
_BUILT = "its `build` script makes a production bundle"
_PROVIDES = {"build": SIZES, "tests": TEST_MEASURES, "lint": ("a11y_errors",), "audit": SCORES}


def detect(context: PlanContext) -> Iterator[Check]:
    tree = context.tree
    checks, sites = [], []
    used_folders: dict[str, tuple[str, ...]] = {}
    for package in packages.node_packages(tree):
        if bundler := bundlers.bundler_of(tree, package):
            check_id = check_id_for("bundle", package.folder)
            checks.append(Check(check_id, check_class="build", cwd=package.folder, reason=_BUILT))
            used_folders[package.folder] = packages.used_folders(tree, package)
            if apps.is_site(tree, package, bundler):
                sites.append(package.folder)
    for folder in _test_folders(context):
        check_id, reason = check_id_for("playwright", folder), "Playwright Test is configured"
        checks.append(Check(check_id, check_class="tests", cwd=folder, reason=reason))
    surface = context.config.surface
    # The declared surface is one site, however many packages make it.
    is_declared = surface and surface.type == "web_dashboard" and (surface.start or not sites)
    if is_declared and len(sites) != 1:
        sites = ["."]
    for folder in sites:
        checks += _page_checks(context, folder)
    for check in checks:
        needs = (check_id_for("bundle", folder) for folder in _built_before(check, used_folders))
        yield replace(configured(check, context), needs=tuple(needs))


def configured(check: Check, context: PlanContext) -> Check:
    """Fill in the check's tool, measures, locks and folders."""
    for item in pages_of(check):
        # Refuses an address that is not on loopback.
        addresses.path_in(item)
    locks = [f"bundle:{check.cwd}"]
    # What a browser opens may depend on any other project, such as its API.
    folders: tuple[str, ...] = ()
    if check.check_class != "build":
        locks.append(SERVING_LOCK)
    elif package := packages.package_at(context.tree, check.cwd):
        folders = reach.folders(context.change.tree, package)
    return replace(
        check,
        tool=TOOLS[check.check_class],
        provides=_PROVIDES[check.check_class],
        locks=tuple(locks),
        folders=folders,
    )


def pages_of(check: Check) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, check.options.get("pages", "").split(","))))


def _test_folders(context: PlanContext) -> list[str]:
    """Return the folders with tests, and those whose tests the change deleted."""
    now = list(apps.test_folders(context.tree))
    if not any(path not in context.tree for path in context.change.paths):
        return now
    before = apps.test_folders(context.change.base_tree)
    still = (f for f in before if context.tree.under(f, *TEST_CONFIGS) and f not in now)
    return [*now, *still]


def _page_checks(context: PlanContext, folder: str) -> Iterator[Check]:
    if "a11y_errors" in context.wanted:
        reason = "a bar asks for a11y_errors"
        yield Check(check_id_for("axe", folder), check_class="lint", cwd=folder, reason=reason)
    if asked := [score for score in SCORES if score in context.wanted]:
        name, reason = check_id_for("lighthouse", folder), f"a bar asks for {', '.join(asked)}"
        yield Check(name, check_class="audit", cwd=folder, reason=reason)


def _built_before(check: Check, uses: dict[str, tuple[str, ...]]) -> list[str]:
    """Return the folders to build first. `uses` maps each built package to those it uses."""
    if check.check_class != "build":
        return [check.cwd] if check.cwd in uses else list(uses)
    return [f for f in uses[check.cwd] if f in uses and check.cwd not in uses[f]]
