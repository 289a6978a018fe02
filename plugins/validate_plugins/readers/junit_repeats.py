"""Relates the JUnit cases that belong together: a test's retries, or a test and its subtests."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from validate_core.api import TestCase


def with_clean_tries_marked(listed: Sequence[TestCase]) -> list[TestCase]:
    """Mark as flaky each test that passed on its last try of several.

    pytest lists each failed try as a clean case, and counts the test once in its summary.
    """
    tries = Counter(case.id for case in listed)
    last = {case.id: case for case in listed}
    marked = []
    for case in listed:
        if tries[case.id] > 1 and last[case.id] is case and case.outcome == "passed":
            case = replace(case, flaky=True, message=f"passed on try {tries[case.id]}")
        marked.append(case)
    return marked


def with_failed_tries_marked(
    listed: Sequence[TestCase], has_own_name: Callable[[TestCase], bool] = lambda _: True
) -> list[TestCase]:
    """Mark as flaky the failures of each test that was run again until it passed.

    They stay failed: only the host, which knows how the tool ended, may take them for tries.
    `has_own_name` says that no other test can have a case's name.
    """
    failed = {case.id for case in listed if case.failed}
    passes = Counter(case.id for case in listed if case.outcome == "passed")
    failed_roots = {case.name.partition("/")[0] for case in listed if case.failed}
    repeated = (case for case in listed if passes[case.id] > 1)
    if any(case.name.partition("/")[0] not in failed_roots for case in repeated):
        # What had passed ran again too, so these are several runs, perhaps with other settings.
        return list(listed)
    # A parent passes once for each of its subtests that is run again.
    parents = {name for case in listed for name in _ancestors(case.id)}
    last = {case.id: case for case in listed}
    retried = {
        name
        for name in failed
        if last[name].outcome == "passed" and (passes[name] == 1 or name in parents)
    }
    # A parent's pass says nothing of a subtest that was not run again.
    retried -= {name for subtest in failed - retried for name in _ancestors(subtest)}
    marked = []
    for case in listed:
        if case.failed and case.id in retried and has_own_name(case):
            case = replace(case, flaky=True)
        marked.append(case)
    return marked


def with_subtest_failures(listed: Sequence[TestCase]) -> list[TestCase]:
    """Give a failed Go test that names no location of its own the failure of its subtest."""
    causes: dict[str, TestCase] = {}
    for case in sorted(listed, key=lambda case: -case.id.count("/")):
        if case.failed:
            for name in _ancestors(case.id):
                causes.setdefault(name, case)
    explained = []
    for case in listed:
        if case.failed and not case.frames and case.id in causes:
            case = replace(case, message=causes[case.id].message, frames=causes[case.id].frames)
        explained.append(case)
    return explained


def _ancestors(name: str) -> list[str]:
    return [name[:index] for index, letter in enumerate(name) if letter == "/"]
