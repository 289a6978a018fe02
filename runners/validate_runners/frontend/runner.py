"""The `frontend` runner, which hands each check to its tool."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from validate_core.api import (
    Check,
    Evidence,
    InputError,
    Job,
    Mention,
    MissingTool,
    PlanContext,
    Resolution,
    Runner,
    lazy_imports,
)
from validate_runners.common.builds import outputs
from validate_runners.frontend import LIGHTHOUSE_CONFIGS, TEST_CONFIGS

with lazy_imports():
    from validate_runners.frontend import (
        apps,
        axe,
        build,
        lighthouse,
        mentions,
        planning,
        playwright_tests,
    )


class _ToolModule(Protocol):
    def run(self, job: Job) -> Evidence: ...

    def missing_tools(self, job: Job) -> Iterable[MissingTool]: ...


_BY_CLASS: dict[str, _ToolModule] = {
    "build": build,
    "tests": playwright_tests,
    "lint": axe,
    "audit": lighthouse,
}
_BYPRODUCTS = (
    *(".angular/", ".astro/", ".next/", ".nuxt/", ".output/", ".parcel-cache/", ".svelte-kit/"),
    *("blob-report/", "playwright-report/", "next-env.d.ts"),
    # Other stacks keep sources in `build`, so only what Create React App writes there.
    *("**/build/static/", "**/build/asset-manifest.json"),
)
_BUILD_WORDS = rb"\b(build|compile|bundle|tsc|tsup|rollup|webpack|esbuild|babel|parcel)\b"


class FrontendRunner(Runner):
    name = "frontend"
    options = ("output", "pages", "tags", "preset", "config")
    learnings = Path(__file__).with_name("learnings")
    reads_change = False

    def detect(self, context: PlanContext) -> Iterable[Check]:
        files = ("package.json", *TEST_CONFIGS)
        # Without a package, pages are checked only for a surface or a bar.
        files += ("index.html", *LIGHTHOUSE_CONFIGS) if context.wanted else ()
        if context.config.surface or context.tree.named(*files):
            return planning.detect(context)
        return ()

    def resolve(
        self, mention: Mention, context: PlanContext, planned: Sequence[Check]
    ) -> Resolution | None:
        return mentions.resolve(mention, context, planned)

    def complete(self, check: Check, context: PlanContext) -> Check:
        if check.check_class == "gate":
            check = replace(check, check_class="build")
        if check.check_class not in _BY_CLASS:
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
        return _BY_CLASS[job.check.check_class].run(job)

    def cache_key(self, job: Job) -> str | None:
        """Cache only a build: what a browser sees also depends on servers and time."""
        return build.cache_key(job) if job.check.check_class == "build" else None

    def missing_tools(self, job: Job) -> Iterable[MissingTool]:
        if job.check.command:
            return ()
        return list(_BY_CLASS[job.check.check_class].missing_tools(job))

    def byproducts(self, root: Path) -> Iterator[str]:
        yield from _BYPRODUCTS
        for folder, names in outputs.listings(root):
            if "package.json" in names and _has_build(root / folder / "package.json"):
                yield from outputs.anchored(folder, ["dist"])
            if not names.isdisjoint(TEST_CONFIGS):
                yield from outputs.anchored(folder, ["test-results"])


def _has_build(manifest: Path) -> bool:
    """Return whether the package builds anything. If it doesn't, `dist` may hold source."""
    try:
        return bool(re.search(_BUILD_WORDS, manifest.read_bytes()))
    except OSError:
        # Safe: `dist` then counts as part of the change.
        return False
