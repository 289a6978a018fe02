"""The front-end checks that a repository calls for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from validate_core.api import (
    TEST_MEASURES,
    Check,
    PlanContext,
    check_id_for,
    folder_of,
    lazy_imports,
)
from validate_runners.common.npm import bundlers, packages, reach
from validate_runners.common.serving import SERVING_LOCK
from validate_runners.frontend import LIGHTHOUSE_CONFIGS, TEST_CONFIGS, apps
from validate_runners.frontend.bundle_measures import SIZES
from validate_runners.frontend.measures import AXE_TAGS
from validate_runners.frontend.page_measures import ASSERTIONS, METRICS, OF_LIGHTHOUSE, SCORES

with lazy_imports():
    from validate_runners.common.serving import addresses

TOOLS = {"build": "bundler", "tests": "playwright-test", "lint": "axe-core", "audit": "lighthouse"}
_BUILT = "its `build` script makes a production bundle"
_SERVES = re.compile("staticDistDir|startServerCommand")
_TIMED = (*METRICS, "performance_score")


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
    if not sites and apps.plain_site(tree, "."):
        sites = ["."]
    for folder in sites:
        checks += _axe_checks(context, folder)
    checks += _lighthouse_checks(context, sites)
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
    provides = _provided(check, context)
    if any(name.startswith(_TIMED) or name == ASSERTIONS for name in context.wanted & {*provides}):
        # A page's times rise with the machine's load.
        locks.append("*")
    return replace(
        check,
        tool=TOOLS[check.check_class],
        provides=provides,
        locks=tuple(locks),
        folders=folders,
    )


def pages_of(check: Check) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, check.options.get("pages", "").split(","))))


def _provided(check: Check, context: PlanContext) -> tuple[str, ...]:
    """Return the measures of the check's class, and the rarer ones if a bar asks for them."""
    if check.check_class == "tests":
        return TEST_MEASURES
    if check.check_class == "lint" and not check.declared_at:
        return check.provides
    usual, others = {
        "build": (("bundle_size", "bundle_gzip_size"), [size.name for size in SIZES]),
        "lint": (("a11y_errors",), list(AXE_TAGS)),
        "audit": (tuple(SCORES), list(OF_LIGHTHOUSE)),
    }[check.check_class]
    return tuple(dict.fromkeys((*usual, *(name for name in others if name in context.wanted))))


def _test_folders(context: PlanContext) -> list[str]:
    """Return the folders with tests, and those whose tests the change deleted."""
    now = list(apps.test_folders(context.tree))
    if not any(path not in context.tree for path in context.change.paths):
        return now
    before = apps.test_folders(context.change.base_tree)
    still = (f for f in before if context.tree.under(f, *TEST_CONFIGS) and f not in now)
    return [*now, *still]


def _axe_checks(context: PlanContext, folder: str) -> Iterator[Check]:
    """Yield a check for each version of WCAG that is asked for: a later one has more rules."""
    for name in (each for each in AXE_TAGS if each in context.wanted):
        is_usual = name == "a11y_errors"
        yield Check(
            check_id_for("axe" if is_usual else f"axe-{name.removesuffix('_errors')}", folder),
            check_class="lint",
            cwd=folder,
            options={} if is_usual else {"tags": AXE_TAGS[name]},
            provides=(name,),
            reason=f"a bar asks for {name}",
        )


def _lighthouse_checks(context: PlanContext, sites: list[str]) -> Iterator[Check]:
    """Yield a check for each lighthouserc that says what to serve, else for each site."""
    if asked := [name for name in OF_LIGHTHOUSE if name in context.wanted]:
        tree = context.tree
        own = {".", *(package.folder for package in packages.node_packages(tree))}
        configs = tree.named(*LIGHTHOUSE_CONFIGS)
        stated = {folder_of(path) for path in configs if _SERVES.search(tree.read_source(path))}
        reason = f"a bar asks for {', '.join(asked)}"
        for folder in sorted(own & stated) or sites:
            name = check_id_for("lighthouse", folder)
            yield Check(name, check_class="audit", cwd=folder, reason=reason)


def _built_before(check: Check, uses: dict[str, tuple[str, ...]]) -> list[str]:
    """Return the folders to build first. `uses` maps each built package to those it uses."""
    if check.check_class != "build":
        return [check.cwd] if check.cwd in uses else list(uses)
    return [f for f in uses[check.cwd] if f in uses and check.cwd not in uses[f]]
