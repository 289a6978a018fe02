"""Runs a project's tests, by our command or its own, with the observer watching."""

from __future__ import annotations

import os
import re
import shlex
from dataclasses import replace
from typing import Any

from validate_core.api import CheckError, Evidence, Fault, Job
from validate_runners.python import hollow
from validate_runners.python.commands import Suite, own_suite
from validate_runners.python.coverage_run import Measuring
from validate_runners.python.launch import CLEARED, OBSERVER, Launch, drop_stale_bytecode
from validate_runners.python.outcomes import Outcomes
from validate_runners.python.sessions import Session, read_sessions

_STARTS_TESTS = re.compile(r"\b(py\.?test|unittest)\b(?![./-])")


def run(job: Job) -> Evidence:
    if not job.site.is_copy:
        drop_stale_bytecode(job)
    for name in CLEARED[:2]:
        if job.env.get(name):
            job.log(f"{name} is set, and is not passed on: it would change what the tests prove")
    evidence = _run_declared(job) if job.check.command else _run_own(job)
    outcomes = {test.outcome for test in evidence.tests or ()}
    if job.check.check_class == "coverage" and "passed" in outcomes and not evidence.exit:
        # The check of the tests counts them; here they would count twice.
        return evidence if outcomes & {"failed", "error"} else replace(evidence, tests=None)
    return evidence


def _run_own(job: Job) -> Evidence:
    suite = own_suite(job)
    measuring = Measuring(job)
    evidence, sessions = _run_suite(job, suite, coverage=measuring.orders())
    return _with_coverage(job, evidence, measuring, sessions)


def _run_suite(job: Job, suite: Suite, **orders: Any) -> tuple[Evidence, list[Session]]:
    launch = Launch(job, **suite.orders() | orders)
    try:
        outcome = job.run(suite.command(launch.folder), cwd=suite.cwd, env=launch.variables)
    except CheckError as error:
        raise _in_which_test(error, launch) from None
    finally:
        job.command = suite.typed()
        job.reproduce = job.from_root(job.command, suite.cwd)
    sessions = read_sessions(launch.events)
    if not sessions:
        said = f"{suite.framework} ended with exit {outcome.exit} before any test was collected"
        raise CheckError(f"{said}\n{outcome.tail()}", cause="code")
    return _observed(job, suite, sessions, outcome.exit, outcome.tail()), sessions


def _run_declared(job: Job) -> Evidence:
    check = job.check
    measuring = Measuring(job)
    launch = Launch(job, coverage=measuring.orders())
    # `PYTHONPATH=src pytest` would shut the observer out.
    ours = f"PYTHONPATH={shlex.quote(str(OBSERVER))}{os.pathsep}"
    job.check = replace(
        check, command=re.sub(r"\bPYTHONPATH=", lambda _: ours, check.command or "")
    )
    try:
        declared = job.run_declared(env=launch.variables)
    except CheckError as error:
        raise _in_which_test(error, launch) from None
    finally:
        job.check = check
        job.command = job.command.replace(ours, "PYTHONPATH=")
        job.reproduce = job.reproduce and job.reproduce.replace(ours, "PYTHONPATH=")
    sessions = read_sessions(launch.events)
    if not sessions:
        return _with_coverage(job, _unobserved(job, declared), measuring, sessions)
    by_unittest = any(session.first("collected").get("unittest") for session in sessions)
    framework = "django" if "manage.py" in job.command else "unittest"
    suite = Suite(job, framework if by_unittest else "pytest", check.cwd)
    observed = _observed(job, suite, sessions, declared.exit, job.last.tail() if job.last else "")
    # The report tells of the same tests, unless it knows a failure that the observer doesn't.
    seen_failing = any(test.failed for test in observed.tests or ())
    more = tuple(test for test in declared.tests or () if test.failed and not seen_failing)
    return _with_coverage(job, observed + replace(declared, tests=more), measuring, sessions)


def _observed(
    job: Job, suite: Suite, sessions: list[Session], exit_code: int, tail: str
) -> Evidence:
    evidence = Evidence(exit=exit_code, tests=())
    for session in sessions:
        outcomes = Outcomes(job, suite, session)
        found = outcomes.evidence(exit_code, tail)
        evidence += found + hollow.review(job, session, outcomes, found.tests or ())
    return evidence


def _unobserved(job: Job, declared: Evidence) -> Evidence:
    check = job.check
    if check.check_class != "tests" or declared.tests is not None or declared.errors:
        return declared
    if _STARTS_TESTS.search(check.command or "") and not declared.exit:
        said = (
            "the command ended with exit 0, but no test session was seen. If it runs the tests "
            "elsewhere, have it write a JUnit report and list that under `reports`"
        )
        return declared + Evidence(errors=(Fault(said),))
    return declared + Evidence(examined="judged by its exit code alone")


def _with_coverage(
    job: Job, evidence: Evidence, measuring: Measuring, sessions: list[Session]
) -> Evidence:
    if evidence.errors:
        return evidence
    measured = measuring.report(sessions)
    if measured.coverage is None:
        return evidence + measured if evidence.coverage is None else evidence
    return replace(evidence, coverage=None) + measured


def _in_which_test(error: CheckError, launch: Launch) -> CheckError:
    """A timeout that names the test which was under way."""
    for session in read_sessions(launch.events):
        ended = session.by_test("result")
        for name in (name for name in session.by_test("begin") if name not in ended):
            first, _, rest = str(error).partition("\n")
            return CheckError(f"{first}, in {name}\n{rest}", cause=error.cause)
    return error
