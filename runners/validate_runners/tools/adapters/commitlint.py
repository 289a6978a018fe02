"""commitlint, on the messages of the change's own commits."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator

from validate_core.api import Diagnostic, Evidence, Fault, Job, ProcessResult, fingerprint, programs
from validate_runners.common.tool_engine.adapter import Invocation
from validate_runners.tools.adapters.on_request import OnRequest

_PROBLEM = re.compile(r"([✖⚠]) +(?!found \d+ problems)(.*) \[(\S+)\]$")


class Commitlint(OnRequest):
    def run(self, job: Job) -> Evidence:
        if job.settings.is_copy:
            # Safe: a copy shares the work's history, and none of these commits is the base's.
            return Evidence(diagnostics=())
        base, program = job.settings.change.base, self.find_program(job)
        counted = job.ask(["git", "rev-list", "--count", f"{base}..HEAD"]) if base else None
        commits = int(counted.stdout) if counted else 1
        if not commits:
            note = Fault("the change has no commit yet, so no message was checked")
            return Evidence(diagnostics=(), notes=(note,), examined="0 commits")
        options = (
            *self.own_options(job),
            *([f"--from={base}", "--to=HEAD"] if base else ["--last"]),
        )
        words = self.command_line(job, Invocation(program, options), ())
        outcome = job.run(words, env=self.variables(job))
        job.reproduce = job.from_root(shlex.join(["npx", "commitlint", *options]))
        found = tuple(_problems(outcome))
        if outcome.exit not in self.tool.exit_codes or (outcome.exit and not found):
            raise self.no_report(job, outcome, words)
        return Evidence(
            outcome.exit, diagnostics=found, examined=programs.plural(commits, "commit")
        )


def _problems(outcome: ProcessResult) -> Iterator[Diagnostic]:
    subject = ""
    for line in outcome.lines():
        if start := re.match(r"⧗ +input: (.*)", line):
            subject = start[1]
        elif problem := _PROBLEM.match(line):
            sign, message, rule = problem.groups()
            is_failing = sign == "✖" or outcome.exit == 2
            yield Diagnostic(
                rule,
                f'the commit "{subject:.100}": {message}',
                severity="error" if is_failing else "note",
                content=fingerprint(subject),
            )
