"""Runs a project's tests with the observer inside, by our command or else by the check's own."""

from __future__ import annotations

import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from validate_core.api import CheckError, Evidence, Fault, Job
from validate_runners.common.own_checks.model import split_variables
from validate_runners.python import (
    bytecode,
    declared_command,
    fail_fast_order,
    function_map,
    scoped_selection,
    vacuous_tests,
)
from validate_runners.python.coverage_measurement import CoverageMeasurement
from validate_runners.python.launch import CLEARED, ObserverLaunch, absolute
from validate_runners.python.session_evidence import evidence_of, name_running_test
from validate_runners.python.sessions import ObservedSession, read_sessions
from validate_runners.python.suite_command import SuiteCommand, suite_command_for

_log = logging.getLogger(__name__)
_NO_TESTS_COLLECTED = 5


def run(job: Job) -> Evidence:
    job.env |= split_variables(job.check.options.get("env", ""), job.settings.root)
    if not job.settings.is_copy:
        bytecode.drop_stale(job)
    for name in CLEARED[:2]:
        if job.env.get(name):
            job.log(f"{name} is set, and is not passed on: it would change what the tests prove")
    with bytecode.ignoring_new_caches(job):
        evidence = (
            declared_command.run(job)
            if job.check.command
            else _run_own(job, suite_command_for(job))
        )
    if job.check.check_class == "coverage" and _has_passed(evidence):
        # The check of the tests counts them; here they would count twice.
        return replace(evidence, tests=None)
    return evidence


def _run_own(job: Job, suite: SuiteCommand) -> Evidence:
    if suite.framework == "django":
        return _run_whole(job, suite)
    if job.settings.scoped and suite.framework == "pytest":
        try:
            return _run_scoped(job, suite)
        except scoped_selection.CannotSelect as reason:
            # Safe: every test runs.
            note = Evidence(notes=(Fault(f"the whole suite ran: {reason}", rule="scoped"),))
            return _run_likeliest_first(job, suite) + note
    return _run_likeliest_first(job, suite)


def _run_scoped(job: Job, suite: SuiteCommand) -> Evidence:
    selection = scoped_selection.select(job)
    _log.debug("%s: the change reaches %s", job.check.check_id, ", ".join(selection.keys))
    evidence = _run_part(job, suite, [selection.keys], stop_early=job.settings.fail_fast)
    if not (_has_passed(evidence) or _has_failed(evidence)):
        raise scoped_selection.CannotSelect("the selected tests gave no answer")
    count = selection.left_out
    message = f"{count} test{' was' if count == 1 else 's were'} left out"
    note = Fault(
        f"regression: scoped: {message}, as the change reaches none of them", rule="scoped"
    )
    return evidence + Evidence(measures={"tests_left_out": count}, notes=(note,), examined=message)


def _run_likeliest_first(job: Job, suite: SuiteCommand) -> Evidence:
    """Run the whole suite, but with `--fail-fast` try the likeliest failures first."""
    if job.settings.fail_fast and (groups := fail_fast_order.groups(job)):
        evidence = _run_part(job, suite, groups, stop_early=True, in_one_process=True)
        if _has_failed(evidence):
            return evidence + Evidence(examined="the likeliest to fail were run first")
    return _run_whole(job, suite)


def _run_part(
    job: Job, suite: SuiteCommand, groups: Sequence[Sequence[str]], **options: Any
) -> Evidence:
    """Run only the tests in `groups`, one group after another."""

    def absolute_key(key: str) -> str:
        path, separator, name = key.partition("::")
        return absolute(job, path) + separator + name

    selection = [[absolute_key(key) for key in keys] for keys in groups]
    return _observe(job, suite, selection=selection, **options)[0]


def _run_whole(job: Job, suite: SuiteCommand) -> Evidence:
    """Run the whole suite, and store which functions each test entered."""
    settings, measurement, began = job.settings, CoverageMeasurement(job), time.time_ns()
    records = suite.framework != "django" and not (settings.is_copy or settings.other_shards)
    evidence, sessions = _observe(
        job,
        suite,
        coverage=measurement.options(),
        record_reach=records,
        stop_early=settings.fail_fast,
    )
    tests = evidence.tests or ()
    was_cut = any(test.failed for test in tests) and not any(s.is_complete for s in sessions)
    recorded = next((session for session in sessions if session.first("reach")), None)
    if records and recorded and not (evidence.errors or was_cut):
        function_map.save(job, recorded, tests, began)
    if settings.other_shards and evidence.exit == _NO_TESTS_COLLECTED and not tests:
        evidence = replace(evidence, exit=0)
    if was_cut or evidence.errors:
        return evidence
    return measurement.add_to(
        evidence + Evidence(notes=vacuous_tests.uncollected(job, tests)), sessions
    )


def _observe(
    job: Job, suite: SuiteCommand, **options: Any
) -> tuple[Evidence, list[ObservedSession]]:
    launch = ObserverLaunch(job, **suite.options() | options)
    try:
        outcome = job.run(suite.command(launch.folder), cwd=suite.cwd, env=launch.variables)
    except CheckError as error:
        raise name_running_test(error, read_sessions(launch.events)) from None
    finally:
        job.command = suite.display()
        job.reproduce = job.from_root(job.command, suite.cwd)
    sessions = read_sessions(launch.events)
    if not sessions:
        message = f"{suite.framework} ended with exit {outcome.exit} before any test was collected"
        raise CheckError(f"{message}\n{outcome.tail()}", cause="code")
    return evidence_of(job, suite, sessions, outcome.exit), sessions


def _has_passed(evidence: Evidence) -> bool:
    outcomes = {test.outcome for test in evidence.tests or ()}
    is_clean = not (evidence.exit or evidence.errors or outcomes & {"failed", "error"})
    return is_clean and "passed" in outcomes


def _has_failed(evidence: Evidence) -> bool:
    """Return whether a test failed, but not for a module that a left-out file might provide."""
    failed = (test for test in evidence.tests or () if test.failed)
    return any(not test.message.startswith("ModuleNotFoundError") for test in failed)
