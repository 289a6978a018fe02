"""Tools that judge a project as a whole, and so get its folders and not the changed files."""

from __future__ import annotations

import glob
import posixpath
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from validate_core.api import (
    Check,
    CheckError,
    Diagnostic,
    Evidence,
    Job,
    Location,
    PlanContext,
    ProcessResult,
    fingerprint,
    is_within,
    lazy_imports,
    project_variables,
)
from validate_runners.common.own_checks import reader
from validate_runners.common.tool_engine import planning, text_output
from validate_runners.common.tool_engine.adapter import (
    Batch,
    Groups,
    Invocation,
    PlainAdapter,
)
from validate_runners.tools.adapters.verdicts import as_the_tool_judges

with lazy_imports():
    from validate_runners.common import exit_code
    from validate_runners.common.own_checks import expansion, tool_uses

#: Commands that turn a tool's output into a verdict, as in `test -z "$(radon cc -nc .)"`.
_JUDGES = ("test", "[", "[[", "grep", "awk", "jq")


class WholeRun(PlainAdapter):
    """It is planned only where the project's own commands run it, and its exit code decides."""

    def detect(self, context: PlanContext) -> Iterator[Check]:
        for check in self.own_checks(context):
            # A deleted file counts too: it may have held the last use of something.
            changed = (path for path in context.change.paths if is_within(path, check.cwd))
            is_touched = any(self.tool.reads(path) or self.is_setting(path) for path in changed)
            is_restated = (check.origin or "").rpartition(":")[0] in context.change.paths
            is_asked = not context.wanted.isdisjoint(check.provides)
            is_due = is_touched or is_restated or is_asked or context.whole
            if is_due and planning.can_run(context, self.tool, check.cwd):
                yield self._as_written(context, check) or check

    def _as_written(self, context: PlanContext, check: Check) -> Check | None:
        """Return the project's whole line, if that judges what the tool prints and not its exit."""
        steps = tool_uses.steps_of(context.tree, self.tool)
        step = next(each for each in steps if str(each.place) == check.origin)
        others = [s for s in reader.steps(context.tree) if s.task is step.task and s not in steps]
        judging = [each for each in others if each.program in _JUDGES]
        is_safe = all(each.program in (*_JUDGES, "echo", "exit", "wc") for each in others)
        if step.stands_alone or not (judging and is_safe):
            return None
        if expansion.is_unresolved(step.task.text):
            return None
        line = Check(check.check_id, "project", command=step.task.text, cwd=step.task.folder)
        return replace(line, reason=check.reason, origin=check.origin)

    def cache_inputs(self, job: Job) -> Sequence[str]:
        """Which samples are new depends on the base."""
        return [*super().cache_inputs(job), repr((job.settings.change.base, must_measure(job)))]

    def targets(self, job: Job) -> list[str]:
        """Return the files and folders of the project's command, from the check's folder."""
        paths = shlex.split(job.check.options.get("paths", ""))
        if not paths and job.check.options.get("hook"):
            return self.every_file(job)
        names = (posixpath.relpath(path, job.check.cwd) for path in paths)
        # The shell would have expanded them.
        found = (sorted(glob.glob(name, root_dir=job.cwd)) or [name] for name in names)
        return [name for each in found for name in each] or self.default_targets(job)

    def default_targets(self, job: Job) -> list[str]:
        return ["."]

    def every_file(self, job: Job) -> list[str]:
        return [f"./{name}" for name in self.relative_paths(job, self.choose_files(job)[0])]

    def group_files(self, job: Job, program: str, files: Sequence[str]) -> Groups:
        return {Invocation(program, self.own_options(job)): files}

    def command_line(self, job: Job, invocation: Invocation, names: Sequence[str]) -> list[str]:
        return [*super().command_line(job, invocation, names), *self.targets(job)]

    def short_command(self, job: Job, groups: Groups, found: Evidence) -> str:
        return (
            f"{super().short_command(job, groups, found)} {shlex.join(self.targets(job))}".strip()
        )

    def run_batch(self, job: Job, invocation: Invocation, names: Sequence[str]) -> Batch:
        try:
            batch = super().run_batch(job, invocation, names)
        except CheckError:
            if must_measure(job):
                raise
            # Safe: the project's version may lack an option of ours. Its own command then decides.
            return Batch(self._by_exit_code(job, invocation), len(names))
        batch = as_the_tool_judges(self.tool, invocation, batch)
        measured = self.measure(job, invocation) if must_measure(job) else Evidence()
        return Batch(batch.evidence + measured, batch.read)

    def measure(self, job: Job, invocation: Invocation) -> Evidence:
        """Return its numbers, where they take a run of their own."""
        return Evidence()

    def read_report(self, job: Job, outcome: ProcessResult, names: Sequence[str]) -> Batch | None:
        found = tuple(self.findings(job, outcome))
        return (
            None if outcome.exit and not found else Batch(Evidence(diagnostics=found), len(names))
        )

    def findings(self, job: Job, outcome: ProcessResult) -> Iterable[Diagnostic]:
        return text_output.read_findings(job, self.tool, outcome.lines())

    def output_of(self, job: Job, words: Sequence[str]) -> str:
        """Run a command on the targets, and return its standard output. It must succeed."""
        report = job.out / "measured"
        report.unlink(missing_ok=True)
        ended = job.run([*words, *self.targets(job)], env=self.variables(job), stdout=report)
        if ended.exit:
            raise self.no_report(job, ended, words)
        return report.read_text(encoding="utf-8", errors="replace")

    def printed(self, job: Job) -> list[str]:
        """Return the lines of standard output, for a tool that has no `pattern`."""
        return self.report_path(job).read_text(encoding="utf-8", errors="replace").splitlines()

    def _by_exit_code(self, job: Job, invocation: Invocation) -> Evidence:
        job.move_to_copy()
        start = self.tool.started_as[0].split()
        rest = [*start[1:], *invocation.options, *self.targets(job)]
        env = {**project_variables(job, job.check.cwd), **self.variables(job)}
        ended = job.run([invocation.program, *rest], env=env)
        command = shlex.join([start[0], *rest])
        return exit_code.evidence_of(job, ended, command, exit_code.origin_of(job))


def must_measure(job: Job) -> bool:
    """Return whether more is asked of the check than to pass, as it does in the pipeline."""
    return not (job.check.origin and job.settings.wanted.isdisjoint(job.check.provides))


def missed_limit(job: Job, rule: str, message: str) -> Diagnostic:
    """Return a finding about the whole project, which is old if the base missed that limit too."""
    path, _, line = (job.check.origin or job.check.declared_at or "").rpartition(":")
    place = Location(path, int(line)) if line.isdecimal() else None
    return Diagnostic(rule, message, place, content=fingerprint(rule))


def about(found: Diagnostic, subject: str) -> Diagnostic:
    """Return `found`, to be matched with the base by `subject` and not by its source line."""
    return replace(found, content=fingerprint(subject))


def place_of(job: Job, name: str, line: int | None = None) -> Location | None:
    """Return the place that a tool printed, or None if the file is not the project's."""
    path = job.places.path(name)
    return Location(path, line) if path and path in job.settings.tree else None
