"""The `frontend` runner: hands each check to its tool."""

from __future__ import annotations

import importlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Protocol, cast

from validate_core.api import Check, Evidence, InputError, Job, MissingTool, PlanContext, Runner
from validate_runners.common.builds import outputs
from validate_runners.frontend import apps, planning

_MODULES = {"build": "build", "tests": "playwright_tests", "lint": "axe", "audit": "lighthouse"}
_BYPRODUCTS = (
    *(".angular/", ".astro/", ".next/", ".nuxt/", ".output/", ".parcel-cache/", ".svelte-kit/"),
    *("blob-report/", "playwright-report/", "next-env.d.ts"),
    # Other stacks keep sources in `build`, so only what Create React App writes there.
    *("**/build/static/", "**/build/asset-manifest.json"),
)
_BUILDING = re.compile(rb"\b(build|compile|bundle|tsc|tsup|rollup|webpack|esbuild|babel|parcel)\b")


class _Tool(Protocol):
    def run(self, job: Job) -> Evidence: ...

    def missing_tools(self, job: Job) -> Iterable[MissingTool]: ...


class FrontendRunner(Runner):
    name = "frontend"
    options = ("output", "pages", "tags", "preset")
    learnings = Path(__file__).with_name("learnings")
    reads_change = False

    def detect(self, context: PlanContext) -> Iterable[Check]:
        return planning.detect(context)

    def complete(self, check: Check, context: PlanContext) -> Check:
        if check.check_class == "gate":
            check = replace(check, check_class="build")
        if check.check_class not in _MODULES:
            raise InputError(
                f"the `frontend` runner has no class `{check.check_class}`: use build, "
                "tests (Playwright Test), lint (axe-core) or audit (Lighthouse)"
            )
        if check.options.get("preset", "mobile") not in ("mobile", "desktop"):
            raise InputError("the option `preset` is `mobile` or `desktop`")
        if check.command and check.check_class != "build":
            return replace(check, tool=planning.TOOLS[check.check_class])
        return planning.configured(check, context)

    def run(self, job: Job) -> Evidence:
        if job.check.command and job.check.check_class != "build":
            return job.run_declared(env=apps.environment(job))
        return _tool(job).run(job)

    def cache_key(self, job: Job) -> str | None:
        """Only a build is remembered: what a browser sees also depends on servers and time."""
        from validate_runners.frontend import build

        return build.cache_key(job) if job.check.check_class == "build" else None

    def missing_tools(self, job: Job) -> Iterable[MissingTool]:
        return () if job.check.command else list(_tool(job).missing_tools(job))

    def byproducts(self, root: Path) -> Iterator[str]:
        yield from _BYPRODUCTS
        for folder, names in outputs.listings(root):
            if "package.json" in names and _builds(root / folder / "package.json"):
                yield from outputs.anchored(folder, ["dist"])
            if not names.isdisjoint(apps.TEST_CONFIGS):
                yield from outputs.anchored(folder, ["test-results"])


def _builds(manifest: Path) -> bool:
    """Where nothing is built, `dist` may hold source."""
    try:
        return bool(_BUILDING.search(manifest.read_bytes()))
    except OSError:
        # Safe: `dist` then counts as part of the change.
        return False


def _tool(job: Job) -> _Tool:
    return cast(_Tool, importlib.import_module(f"{__package__}.{_MODULES[job.check.check_class]}"))
