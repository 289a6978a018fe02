"""Checkstyle, PMD and SpotBugs under Gradle, with the project's own settings."""

from __future__ import annotations

import re

from validate_core.api import Evidence, Fault, Job, programs
from validate_runners.java import results
from validate_runners.java.gradle import Gradle, Task
from validate_runners.java.sources import is_product


def run(job: Job) -> Evidence:
    gradle = Gradle(job)
    if not gradle.selected:
        return Evidence()
    linter = job.check.options["linter"]
    is_configured = any(linter in module.linters for module in gradle.build.modules)
    found = gradle.run(["validateLint"], linter=linter, plugins=[] if is_configured else [linter])
    has_no_problems = not (found.faults or found.errors)
    tasks = [task for task in gradle.tasks if task.kind == linter and task.enabled]
    job.reproduce = gradle.command([task.path for task in tasks] or ["check"])
    for task in tasks:
        found += results.read(job, task.folder, task.reports)
        if has_no_problems and not task.reports and _should_report(gradle, task):
            message = f"the task {task.path} wrote no report; does it exclude every file?"
            found += Evidence(errors=(Fault(message, gradle.script(task.folder)),))
    reported = sum(bool(task.reports) for task in tasks)
    if not (reported or found.faults or found.errors):
        # Safe: there was nothing to lint and nothing is measured, so a bar stays unanswered.
        return found + Evidence(notes=(Fault(f"no task of {linter} had anything to examine"),))
    return results.in_repository(job, found) + Evidence(examined=programs.plural(reported, "task"))


def _should_report(gradle: Gradle, task: Task) -> bool:
    """Return whether `task` lints the main source set of a project that has Java in it."""
    sources = gradle.sources(task.folder)
    has_java = any(is_product(path) and path.endswith(".java") for path in sources)
    return has_java and bool(re.search(r":[a-z]+Main$", task.path))
