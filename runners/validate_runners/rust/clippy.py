"""Clippy, whose findings are in Cargo's JSON messages."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import (
    Check,
    CheckError,
    Evidence,
    Job,
    PlanContext,
    ProcessResult,
    is_within,
    join_path,
    lazy_imports,
)
from validate_runners.common.tool_engine.adapter import Batch, Invocation, ToolAdapter

with lazy_imports():
    from validate_runners.rust import build_folders, messages, toolchain, workspaces


class Clippy(ToolAdapter):
    is_bundled = False

    def detect(self, context: PlanContext) -> Iterator[Check]:
        for check in super().detect(context):
            if join_path(check.cwd, workspaces.MANIFEST) in context.tree:
                yield check
                continue
            # A bar asks for it, or its settings lie above the crates.
            for folder in workspaces.find(context.tree):
                if is_within(folder, check.cwd):
                    yield self.check(folder, check.reason)

    def cache_key(self, job: Job) -> str | None:
        own, of_cargo = super().cache_key(job), toolchain.cache_key(job)
        return own and of_cargo and f"{own}\n{of_cargo}"

    def is_setting(self, path: str) -> bool:
        return super().is_setting(path) or path.endswith("Cargo.lock")

    def command_line(self, job: Job, invocation: Invocation, names: Sequence[str]) -> list[str]:
        words = super().command_line(job, invocation, names)
        # The project's own options say which packages it checks.
        packages = (
            [] if invocation.options else workspaces.selection(job.settings.tree, job.check.cwd)
        )
        return [*words[:2], *packages, *toolchain.lock_flags(job, words), *words[2:]]

    def start(self, job: Job, words: Sequence[str]) -> ProcessResult:
        report = self.report_path(job)
        report.unlink(missing_ok=True)
        with build_folders.reserved(job) as variables:
            env = self.variables(job) | variables
            return job.run(words, cwd=self.working_folder(job), env=env, stdout=report)

    def read_report(self, job: Job, outcome: ProcessResult, names: Sequence[str]) -> Batch | None:
        build = messages.Build(job, self.report_path(job))
        found = [each for each in build.diagnostics if each.place]
        if outcome.exit and not any(each.severity == "error" for each in found):
            raise CheckError(build.faults(outcome)[0].message, cause="code")
        if not build.is_finished:
            return None
        # Cargo passes with warnings. What `-D warnings` denies, it reports as errors.
        if not any(name.removeprefix("new_") in self.tool.provides for name in job.settings.wanted):
            found = [replace(d, severity="note") if d.severity == "warning" else d for d in found]
        return Batch(Evidence(diagnostics=tuple(found)), len(names))
