"""The arguments, measures and coverage that a check and the bars ask of a build tool."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterable
from pathlib import Path

from validate_core.api import (
    COVERAGE_MEASURES,
    TEST_MEASURES,
    Check,
    InputError,
    Job,
    PlanContext,
    programs,
)
from validate_runners.common import building


def extra_arguments(check: Check, option: str = "args") -> list[str]:
    try:
        return shlex.split(check.options.get(option, ""))
    except ValueError as error:
        raise InputError(f"the option `{option}` can't be split into words: {error}") from None


def reason_wanted(context: PlanContext, measures: Iterable[str]) -> str | None:
    """Return the reason to plan a check, if a bar wants one of `measures` or its `new_` form."""
    names = (name for measure in measures for name in (measure, f"new_{measure}"))
    return next((f"a bar asks for {name}" for name in names if name in context.wanted), None)


def measures_for_tests(context: PlanContext, check_class: str = "tests") -> tuple[str, ...]:
    with_coverage = check_class == "coverage" or not context.wanted.isdisjoint(COVERAGE_MEASURES)
    return (*TEST_MEASURES, *(COVERAGE_MEASURES if with_coverage else ()))


def needs_own_build(tests: Check, context: PlanContext) -> bool:
    """Return whether a bar asks for a build, and the team's own command replaces `tests`."""
    key = (tests.runner, "tests", tests.cwd)
    commands = (check for check in context.config.checks if check.command)
    is_replaced = any((each.runner, each.check_class, each.cwd) == key for each in commands)
    return is_replaced and tests.check_class == "tests" and building.is_wanted(context, tests.cwd)


def wants_coverage(job: Job) -> bool:
    check, settings = job.check, job.settings
    if check.check_class == "coverage":
        return True
    return "coverage_pct" in check.provides and not settings.wanted.isdisjoint(COVERAGE_MEASURES)


def file_signatures(paths: Iterable[str | Path | None]) -> list[str]:
    """Return the signatures of the existing files among `paths`, following links."""
    existing = [path for path in paths if path and os.path.exists(path)]
    return [programs.file_signature(os.path.realpath(path)) for path in existing]
