"""The front-end checks that a repository calls for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from validate_core.api import TEST_MEASURES, Check, PlanContext, check_id_for
from validate_runners.common.npm import packages, reach
from validate_runners.common.serving import SERVING_LOCK
from validate_runners.frontend import apps

SIZES = ("bundle_size", "bundle_gzip_size")
SCORES = ("performance_score", "accessibility_score", "best_practices_score", "seo_score")
TOOLS = {"build": "bundler", "tests": "playwright-test", "lint": "axe-core", "audit": "lighthouse"}
_BUILT = "its `build` script makes a production bundle"
_PROVIDES = {"build": SIZES, "tests": TEST_MEASURES, "lint": ("a11y_errors",), "audit": SCORES}


def detect(context: PlanContext) -> Iterator[Check]:
    tree = context.tree
    builds: dict[str, str] = {}
    sites = []
    for package in packages.node_packages(tree):
        if bundler := apps.bundler_of(tree, package):
            builds[package.folder] = check_id_for("bundle", package.folder)
            sites += [package.folder] * apps.is_site(tree, package, bundler)
    checks = [Check(n, check_class="build", cwd=f, reason=_BUILT) for f, n in builds.items()]
    for folder in _test_folders(context):
        name, reason = check_id_for("playwright", folder), "Playwright Test is configured"
        checks.append(Check(name, check_class="tests", cwd=folder, reason=reason))
    surface = context.config.surface
    if surface and surface.type == "web_dashboard" and (surface.start or not sites):
        sites = sites if len(sites) == 1 else ["."]
    for folder in sites:
        checks += _page_checks(context, folder)
    built = (package for package in packages.node_packages(tree) if package.folder in builds)
    uses = {package.folder: packages.used_folders(tree, package) for package in built}
    for check in checks:
        needs = tuple(builds[folder] for folder in _built_before(check, uses))
        yield replace(configured(check, context), needs=needs)


def configured(check: Check, context: PlanContext) -> Check:
    package = packages.package_at(context.tree, check.cwd)
    is_build = check.check_class == "build"
    if "pages" in check.options:
        from validate_runners.common.serving.addresses import path_in

        # Refuses an address that is not on loopback.
        for item in pages_of(check):
            path_in(item)
    return replace(
        check,
        tool=TOOLS[check.check_class],
        provides=_PROVIDES[check.check_class],
        locks=(f"bundle:{check.cwd}", *(() if is_build else (SERVING_LOCK,))),
        # What a browser opens may depend on any other project, such as its API.
        folders=reach.folders(context.change.tree, package) if package and is_build else (),
    )


def pages_of(check: Check) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, check.options.get("pages", "").split(","))))


def _test_folders(context: PlanContext) -> list[str]:
    """Tests that the change deleted are still expected, while their package stands."""
    now = list(apps.test_folders(context.tree))
    if not any(path not in context.tree for path in context.change.paths):
        return now
    before = apps.test_folders(context.change.base_tree)
    still = (f for f in before if context.tree.under(f, *apps.TEST_CONFIGS) and f not in now)
    return [*now, *still]


def _page_checks(context: PlanContext, folder: str) -> Iterator[Check]:
    if "a11y_errors" in context.wanted:
        reason = "a bar asks for a11y_errors"
        yield Check(check_id_for("axe", folder), check_class="lint", cwd=folder, reason=reason)
    if asked := [score for score in SCORES if score in context.wanted]:
        name, reason = check_id_for("lighthouse", folder), f"a bar asks for {', '.join(asked)}"
        yield Check(name, check_class="audit", cwd=folder, reason=reason)


def _built_before(check: Check, uses: dict[str, tuple[str, ...]]) -> list[str]:
    """`uses` has the folders that each built package depends on."""
    if check.check_class != "build":
        return [check.cwd] if check.cwd in uses else list(uses)
    return [f for f in uses[check.cwd] if f in uses and check.cwd not in uses[f]]
