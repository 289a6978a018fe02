"""The runner of a board's commands."""

from __future__ import annotations

import re

from validate_core.api import Evidence, Fault, Job, Runner, lazy_imports

with lazy_imports():
    from validate_plugins.claims import environment, printed_counts


class TaskRunner(Runner):
    name = "board-command"
    reads_change = False

    def run(self, job: Job) -> Evidence:
        evidence = job.run_declared(env=environment.project_environment(job))
        command, outcome = job.check.command or "", job.last
        # A task may be to write a test that fails.
        wants_failure = re.search(r"(^|\s)! |\$\?", command)
        runs_tests = re.search(r"test|spec|jest|mocha", command) and not wants_failure
        if outcome is None or outcome.exit or not runs_tests:
            # Safe: it failed, or it runs no tests and has only its exit code.
            return evidence
        counts = printed_counts.parse_counts(outcome.lines())
        why = printed_counts.contradiction_of_success(counts, wants_tests=True)
        if why := why or printed_counts.ended_early(command, outcome.lines()):
            return evidence + Evidence(faults=(Fault(f"{why}\n{outcome.tail()}"),))
        return evidence
