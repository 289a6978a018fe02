"""Runs a project's tests with the observer watching: by our command, or else by its own."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from validate_core.api import CheckError, Evidence, Fault, Job
from validate_runners.python import bytecode, declared, function_map, hollow, likely, scoped
from validate_runners.python.commands import Suite, own_suite
from validate_runners.python.coverage_run import Measuring
from validate_runners.python.launch import CLEARED, Launch, absolute
from validate_runners.python.observed import evidence_of, in_which_test
from validate_runners.python.sessions import Session, read_sessions

_NO_TESTS_COLLECTED = 5


def run(job: Job) -> Evidence:
    if not job.settings.is_copy:
        bytecode.drop_stale(job)
    for name in CLEARED[:2]:
        if job.env.get(name):
            job.log(f"{name} is set, and is not passed on: it would change what the tests prove")
    with bytecode.out_of_git(job):
        evidence = declared.run(job) if job.check.command else _run_own(job, own_suite(job))
    if job.check.check_class == "coverage" and _has_passed(evidence):
        # The check of the tests counts them; here they would count twice.
        return replace(evidence, tests=None)
    return evidence


def _run_own(job: Job, suite: Suite) -> Evidence:
    if suite.framework == "django":
        return _whole(job, suite)
    if job.settings.scoped and suite.framework == "pytest":
        try:
            return _scoped(job, suite)
        except scoped.Doubt as doubt:
            # Safe: every test runs.
            doubted = Evidence(notes=(Fault(f"the whole suite ran: {doubt}", rule="scoped"),))
            return _likeliest_first(job, suite) + doubted
    return _likeliest_first(job, suite)


def _scoped(job: Job, suite: Suite) -> Evidence:
    selection = scoped.select(job)
    evidence = _part(job, suite, [selection.keys], stop_early=job.settings.fail_fast)
    if not (_has_passed(evidence) or _has_failed(evidence)):
        raise scoped.Doubt("the selected tests gave no answer")
    count = selection.left_out
    said = f"{count} test{' was' if count == 1 else 's were'} left out"
    note = Fault(f"regression: scoped: {said}, as the change reaches none of them", rule="scoped")
    return evidence + Evidence(measures={"tests_left_out": count}, notes=(note,), examined=said)


def _likeliest_first(job: Job, suite: Suite) -> Evidence:
    if job.settings.fail_fast and (turns := likely.turns(job)):
        evidence = _part(job, suite, turns, stop_early=True, in_one_process=True)
        if _has_failed(evidence):
            return evidence + Evidence(examined="the likeliest to fail were run first")
    return _whole(job, suite)


def _part(job: Job, suite: Suite, turns: Sequence[Sequence[str]], **orders: Any) -> Evidence:
    def spelled(key: str) -> str:
        path, separator, name = key.partition("::")
        return absolute(job, path) + separator + name

    selection = [[spelled(key) for key in keys] for keys in turns]
    return _observe(job, suite, selection=selection, **orders)[0]


def _whole(job: Job, suite: Suite) -> Evidence:
    site, measuring, began = job.settings, Measuring(job), time.time_ns()
    records = suite.framework != "django" and not (site.is_copy or site.other_shards)
    evidence, sessions = _observe(
        job, suite, coverage=measuring.orders(), record_reach=records, stop_early=site.fail_fast
    )
    tests = evidence.tests or ()
    was_cut = any(test.failed for test in tests) and not any(s.is_complete for s in sessions)
    recorded = next((session for session in sessions if session.first("reach")), None)
    if records and recorded and not (evidence.errors or was_cut):
        function_map.save(job, recorded, tests, began)
    if site.other_shards and evidence.exit == _NO_TESTS_COLLECTED and not tests:
        evidence = replace(evidence, exit=0)
    if was_cut or evidence.errors:
        return evidence
    return measuring.added_to(evidence + Evidence(notes=hollow.uncollected(job, tests)), sessions)


def _observe(job: Job, suite: Suite, **orders: Any) -> tuple[Evidence, list[Session]]:
    launch = Launch(job, **suite.orders() | orders)
    try:
        outcome = job.run(suite.command(launch.folder), cwd=suite.cwd, env=launch.variables)
    except CheckError as error:
        raise in_which_test(error, read_sessions(launch.events)) from None
    finally:
        job.command = suite.typed()
        job.reproduce = job.from_root(job.command, suite.cwd)
    sessions = read_sessions(launch.events)
    if not sessions:
        said = f"{suite.framework} ended with exit {outcome.exit} before any test was collected"
        raise CheckError(f"{said}\n{outcome.tail()}", cause="code")
    return evidence_of(job, suite, sessions, outcome.exit), sessions


def _has_passed(evidence: Evidence) -> bool:
    outcomes = {test.outcome for test in evidence.tests or ()}
    is_clean = not (evidence.exit or evidence.errors or outcomes & {"failed", "error"})
    return is_clean and "passed" in outcomes


def _has_failed(evidence: Evidence) -> bool:
    """A missing module doesn't count: a file that was left out may put it on the path."""
    failed = (test for test in evidence.tests or () if test.failed)
    return any(not test.message.startswith("ModuleNotFoundError") for test in failed)
