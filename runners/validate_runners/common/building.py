"""What a bar on the build asks of a runner's checks."""

from __future__ import annotations

from dataclasses import replace

from validate_core.api import Check, Evidence, Job, PlanContext

MEASURE = "build_failures"
REASON = f"a bar asks for {MEASURE}"


def is_wanted(context: PlanContext, folder: str) -> bool:
    """Return whether a bar asks for a build of `folder`, and the team has declared none."""
    return MEASURE in context.wanted and not any(
        (check.check_class, check.cwd) == ("build", folder) for check in context.config.checks
    )


def answering(check: Check, context: PlanContext) -> Check:
    """Return a check that builds its project, with the measure if a bar asks for it."""
    if MEASURE in check.provides or not is_wanted(context, check.cwd):
        return check
    return replace(check, provides=(*check.provides, MEASURE))


def counted(job: Job, built: Evidence) -> Evidence:
    """Return the evidence of a build with the count of its faults. No failed test is one."""
    if MEASURE not in job.check.provides or built.errors:
        return built
    is_unexplained = built.exit and not built.tests
    return built + Evidence(measures={MEASURE: len(built.faults) or int(bool(is_unexplained))})
