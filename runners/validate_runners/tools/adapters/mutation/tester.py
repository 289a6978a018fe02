"""Plans and runs a project's own mutation tester, in a scratch copy."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.api import (
    Check,
    CheckError,
    Diagnostic,
    Evidence,
    Fault,
    Job,
    PlanContext,
    ProcessResult,
    Sample,
    Tree,
    folder_of,
    is_within,
    programs,
    project_environments,
    project_variables,
)
from validate_runners.common.tool_engine.adapter import Invocation
from validate_runners.tools.adapters.on_request import OnRequest
from validate_runners.tools.adapters.whole_run import missed_limit

MEASURE = "mutation_score"
_SURVIVORS = "surviving_mutants"
#: A mutant that times out counts as detected, so a busy machine would raise the score.
_ALONE = ("*",)


class MutationTester(OnRequest):
    #: Matches in the line by which it fails on a limit of the project's own.
    own_limit = ""

    def detect(self, context: PlanContext) -> Iterator[Check]:
        if is_asked(context):
            yield from self.own_checks(context)

    def own_checks(self, context: PlanContext) -> list[Check]:
        """Return the project's own commands for it, or else the folders that set it up."""
        if stated := super().own_checks(context):
            return stated
        reasons = self._configured_folders(context.tree) or _outermost(self.setups(context.tree))
        return [
            self.check(folder, f"a bar asks for mutation testing, and {reason}")
            for folder, reason in reasons.items()
        ]

    def setups(self, tree: Tree) -> Iterable[str]:
        """Yield the manifests that bring it in, for a project that has no settings for it."""
        return ()

    def check(self, folder: str, reason: str) -> Check:
        return replace(super().check(folder, reason), locks=_ALONE)

    def which(self, job: Job) -> str | None:
        names = job.check.tool_bins or self.program_names(job)
        return job.which(*names, search_path=self.variables(job)["PATH"])

    def variables(self, job: Job) -> dict[str, str | None]:
        """It starts the project's tests, which need the project's programs."""
        return {**super().variables(job), **project_variables(job, job.check.cwd)}

    def cache_inputs(self, job: Job) -> Sequence[str]:
        environments = project_environments(job, job.check.cwd)
        return [*(each.fingerprint() for each in environments), repr(self._may_hide(job))]

    def run(self, job: Job) -> Evidence:
        # The guard tells what an exclusion hides by the findings with and without it.
        is_for_guard = job.settings.is_copy or self._may_hide(job)
        job.move_to_copy()
        self.prepare(job)
        stale = job.existing(self.reports(job))
        outcome = self._start(job)
        reports = job.existing(self.reports(job)).items()
        found = self.read(job, outcome, [path for path, now in reports if stale.get(path) != now])
        if found.errors:
            return Evidence(errors=found.errors)
        if not found.samples:
            raise self._no_score("it reported no mutant", outcome)
        survivors = [replace(each, measure=_SURVIVORS) for each in found.samples if not each.value]
        detected = len(found.samples) - len(survivors)
        return self._findings(job, survivors if is_for_guard else (), outcome) + Evidence(
            measures={_SURVIVORS: len(survivors)},
            samples=(*found.samples, *survivors),
            examined=f"{detected} of {programs.plural(len(found.samples), 'mutant')} detected",
        )

    def _start(self, job: Job) -> ProcessResult:
        """Raise CheckError if it fails, unless that is for a limit of its own."""
        env, names, hint = self.variables(job), self.program_names(job), self.install_hint(job)
        program = job.find_tool(*names, search_path=env["PATH"], hint=hint)
        options = (*self.own_options(job), *self.operands(job))
        outcome = job.run(self.command_line(job, Invocation(program, options), ()), env=env)
        job.command = shlex.join([*self.typed(job), *options])
        job.reproduce = job.from_root(job.command)
        is_explained = outcome.exit in self.tool.exit_codes and self._missed_limit(outcome)
        if outcome.exit and not is_explained:
            raise self._no_score(f"it ended with exit {outcome.exit}", outcome)
        return outcome

    def prepare(self, job: Job) -> None:
        """Edit the scratch copy, so that the run starts afresh and leaves a report."""

    def typed(self, job: Job) -> Sequence[str]:
        """Return the words by which a person starts it."""
        return self.tool.started_as[0].split()

    def reports(self, job: Job) -> Sequence[str]:
        """Return globs for its reports."""
        return ()

    def read(self, job: Job, outcome: ProcessResult, written: Sequence[Path]) -> Evidence:
        return job.read_reports(*written) if written else Evidence()

    def _findings(self, job: Job, survivors: Sequence[Sample], outcome: ProcessResult) -> Evidence:
        """Any finding costs a second run, at the base. Where a number decides, most are spared."""
        missed = [self._missed_limit(outcome)] if outcome.exit else []
        if not job.check.only_counts:
            found = (missed_limit(job, "threshold", each) for each in missed)
            return Evidence(outcome.exit, diagnostics=tuple(found))
        found = (Diagnostic("mutant", each.name, each.place, "warning") for each in survivors)
        return Evidence(diagnostics=tuple(found), notes=tuple(map(Fault, missed)))

    def _may_hide(self, job: Job) -> bool:
        change = job.settings.change
        for path in (path for path in change.paths if path in change.tree):
            text = change.tree.read_source(path).lower()
            is_marked = any(word in text for word in self.tool.guard.keywords)
            if is_marked or self.is_setting(path):
                return True
        return False

    def _missed_limit(self, outcome: ProcessResult) -> str:
        said = (re.search(self.own_limit, line) for line in outcome.lines() if self.own_limit)
        return next((match[0] for match in said if match), "")

    def _no_score(self, why: str, outcome: ProcessResult) -> CheckError:
        return CheckError(f"{self.name} gave no score: {why}\n{outcome.tail()}", cause="code")


def is_asked(context: PlanContext) -> bool:
    return not context.wanted.isdisjoint((MEASURE, _SURVIVORS))


def _outermost(manifests: Iterable[str]) -> dict[str, str]:
    by_folder = {folder_of(path): path for path in manifests}
    return {
        folder: f"{path} names it"
        for folder, path in by_folder.items()
        if not any(folder != other and is_within(folder, other) for other in by_folder)
    }
