"""StrykerJS and Stryker.NET."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from validate_core.api import (
    Check,
    Evidence,
    Job,
    NotRun,
    PlanContext,
    ProcessResult,
    Tree,
    lazy_imports,
)
from validate_runners.common.tool_engine.adapter import adapter_for
from validate_runners.tools.adapters.mutation.tester import MutationTester, is_asked

with lazy_imports():
    import urllib.parse


class Stryker(MutationTester):
    own_limit = r"Final mutation score \S+ under breaking threshold [\d.]+"

    def detect(self, context: PlanContext) -> Iterator[Check]:
        yield from super().detect(context)
        # Teams call both "Stryker", so a bar that says so must find either here.
        if is_asked(context):
            yield from adapter_for("stryker-net").own_checks(context)

    def setups(self, tree: Tree) -> Iterable[str]:
        manifests = tree.named("package.json")
        return (path for path in manifests if '"@stryker-mutator/core"' in tree.read_source(path))

    def typed(self, job: Job) -> Sequence[str]:
        return ("npx", "stryker", "run")

    def read(self, job: Job, outcome: ProcessResult, written: Sequence[Path]) -> Evidence:
        """Only its settings, which may be code, say where the report goes. It logs that."""
        said = (re.search(r"JsonReporter.* at: file://([^\s\x1b]+)", t) for t in outcome.lines())
        paths = [Path(urllib.parse.unquote(match[1])) for match in said if match]
        return super().read(job, outcome, paths[-1:])


class StrykerNet(MutationTester):
    own_limit = r"(?i)final mutation score is below threshold break"

    def detect(self, context: PlanContext) -> Iterator[Check]:
        """`Stryker` plans it."""
        return iter(())

    def not_run(self, context: PlanContext) -> Iterator[NotRun]:
        return iter(()) if is_asked(context) else super().not_run(context)

    def setups(self, tree: Tree) -> Iterable[str]:
        manifests = (p for p in tree.named("dotnet-tools.json") if "stryker" in tree.read_source(p))
        return (path.replace(".config/", "") for path in manifests)

    def reports(self, job: Job) -> Sequence[str]:
        return ("{out}/**/reports/*.json",)
