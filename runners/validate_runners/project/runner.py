"""Plans and runs scripts, targets and hooks, each in a scratch copy, as any of them may write."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from validate_core.api import (
    Check,
    CheckError,
    Evidence,
    Fault,
    InputError,
    Job,
    Mention,
    MissingTool,
    NotRun,
    PlanContext,
    Resolution,
    Runner,
    lazy_imports,
    project_variables,
    shell,
)
from validate_runners.common.own_checks import reader

with lazy_imports():
    from validate_runners.common import building, exit_code
    from validate_runners.common.own_checks import model
    from validate_runners.project import as_written, mentions, offers, planning, pre_commit

_NO_PROGRAM = re.compile(r"\] Error 127$|with exit code 127$", re.MULTILINE)


class ProjectRunner(Runner):
    name = "project"
    options = ("env", "hooks", "as_written", "prints", "tools", "warnings")

    def detect(self, context: PlanContext) -> Iterable[Check]:
        return planning.checks(context) if reader.has_sources(context.tree) else ()

    def not_run(self, context: PlanContext) -> Iterable[NotRun]:
        return planning.not_run(context) if reader.has_sources(context.tree) else ()

    def resolve(
        self, mention: Mention, context: PlanContext, planned: Sequence[Check]
    ) -> Resolution | None:
        return mentions.resolve(mention, context, planned)

    def offered_commands(self, context: PlanContext) -> Iterable[str]:
        return offers.commands(context.tree)

    def complete(self, check: Check, context: PlanContext) -> Check:
        if not (check.command or check.options.get("hooks")):
            raise InputError("the `project` runner needs a `command`, or the option `hooks`")
        return replace(check, tool="command" if check.command else "pre-commit")

    def missing_tools(self, job: Job) -> Iterable[MissingTool]:
        first = next(iter(shell.parse(job.check.command or "").commands), None)
        is_supplied = first and first.program in job.check.options.get("tools", "")
        if first and first.words and not is_supplied:
            path = project_variables(job, job.check.cwd)["PATH"]
            if not job.which(str(first.words[0]), search_path=path):
                yield MissingTool(first.program, f"install {first.program}")

    def run(self, job: Job) -> Evidence:
        check = job.check
        if not check.command:
            return pre_commit.run(job)
        if obstacle := check.options.get(planning.OBSTACLE):
            advice = "declare a check with `class: build` that only builds"
            raise CheckError(f"`{check.command}` was not run: {obstacle}; {advice}")
        if check.options.get("as_written"):
            return as_written.run(job)
        job.move_to_copy()
        env = project_variables(job, check.cwd)
        env |= model.split_variables(check.options.get("env", ""), job.settings.root)
        if check.check_class == "tests":
            return job.run_declared(env=env) + Evidence(examined=exit_code.EXAMINED)
        ended = job.run(check.command, env=env)
        job.reproduce = planning.typed_command(job)
        found = exit_code.evidence_of(job, ended, check.command, exit_code.origin_of(job))
        if building.MEASURE not in check.provides:
            return found
        if ended.exit and _NO_PROGRAM.search(ended.tail()):
            raise CheckError(f"`{check.command}` lacks a program\n{ended.tail()}")
        # The bar asks for a build that succeeds, so the base's failure is no excuse.
        faults = tuple(Fault(d.message, d.place, d.rule) for d in found.diagnostics or ())
        return building.counted(job, replace(found, diagnostics=None, faults=faults))
