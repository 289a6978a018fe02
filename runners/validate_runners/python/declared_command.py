"""Runs a check's own `command` in the project's environment, with the observer inside."""

from __future__ import annotations

import os
import re
import shlex
from dataclasses import replace

from validate_core.api import CheckError, Evidence, Fault, Job
from validate_runners.common import exit_code
from validate_runners.common.own_checks.model import typed_variables
from validate_runners.python import environment
from validate_runners.python.coverage_measurement import CoverageMeasurement
from validate_runners.python.launch import OBSERVER, ObserverLaunch
from validate_runners.python.session_evidence import evidence_of, name_running_test
from validate_runners.python.sessions import read_sessions
from validate_runners.python.suite_command import SuiteCommand

_STARTS_TESTS = re.compile(r"\b(py\.?test|unittest)\b(?![./-])")
_NO_SESSION = (
    "the command ended with exit 0, but no test session was seen. If it runs the tests "
    "elsewhere, have it write a JUnit report and list that under `reports`"
)


def run(job: Job) -> Evidence:
    """Run the command, and return the evidence of its reports and of the observed sessions."""
    measurement = CoverageMeasurement(job)
    launch = ObserverLaunch(job, coverage=measurement.options())
    reported = _run_command(job, launch)
    sessions = read_sessions(launch.events)
    if not sessions:
        return measurement.add_to(_unobserved(job, reported), sessions)
    by_unittest = any(session.first("collected").get("unittest") for session in sessions)
    framework = "django" if "manage.py" in job.command else "unittest"
    suite = SuiteCommand(job, framework if by_unittest else "pytest", job.check.cwd)
    observed = evidence_of(job, suite, sessions, reported.exit)
    # The report has the same tests, so it only adds failures that the observer missed.
    seen_failing = any(test.failed for test in observed.tests or ())
    more = tuple(test for test in reported.tests or () if test.failed and not seen_failing)
    return measurement.add_to(observed + replace(reported, tests=more), sessions)


def _run_command(job: Job, launch: ObserverLaunch) -> Evidence:
    """Run it with the observer's folder added to each `PYTHONPATH=`, which would drop it."""
    check, assignment = job.check, "PYTHONPATH="
    with_observer = f"{assignment}{shlex.quote(str(OBSERVER))}{os.pathsep}"
    command = re.sub(rf"\b{assignment}", lambda _: with_observer, check.command or "")
    job.check = replace(check, command=command)
    try:
        return job.run_declared(env=launch.variables)
    except CheckError as error:
        raise name_running_test(error, read_sessions(launch.events)) from None
    finally:
        job.check = check
        job.command = job.command.replace(with_observer, assignment)
        job.reproduce = job.reproduce and job.reproduce.replace(with_observer, assignment)
        if check.origin:
            python = environment.display_interpreter(job, check.cwd)
            variables = typed_variables(check.options.get("env", ""), check.cwd)
            job.reproduce = job.from_root(variables + python + job.command.removeprefix("python"))


def _unobserved(job: Job, reported: Evidence) -> Evidence:
    """Return the evidence of a command in which no test session was seen."""
    check = job.check
    if check.check_class != "tests" or reported.tests is not None or reported.errors:
        return reported
    if _STARTS_TESTS.search(check.command or "") and not reported.exit:
        return reported + Evidence(errors=(Fault(_NO_SESSION),))
    # Safe: a command that names no test runner and declares no report has only its exit code, and a
    # bar on its tests is unmeasured.
    return reported + Evidence(examined=exit_code.EXAMINED)
