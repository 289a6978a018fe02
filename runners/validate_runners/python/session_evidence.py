"""The evidence of all the test sessions that one command started."""

from __future__ import annotations

from collections.abc import Sequence

from validate_core.api import CheckError, Evidence, Job
from validate_runners.python import vacuous_tests
from validate_runners.python.session_results import SessionResults
from validate_runners.python.sessions import ObservedSession
from validate_runners.python.suite_command import SuiteCommand


def evidence_of(
    job: Job, suite: SuiteCommand, sessions: Sequence[ObservedSession], exit_code: int
) -> Evidence:
    """Return the evidence of `sessions`, with the notes on tests that can't fail."""
    evidence = Evidence(exit=exit_code, tests=())
    for session in sessions:
        outcomes = SessionResults(job, suite, session)
        found = outcomes.evidence(exit_code, job.last.tail() if job.last else "")
        evidence += found + vacuous_tests.review(job, session, outcomes, found.tests or ())
    return evidence


def name_running_test(error: CheckError, sessions: Sequence[ObservedSession]) -> CheckError:
    """Return a timeout's error, with the name of the test that was running."""
    for session in sessions:
        ended = session.by_test("result")
        for name in (name for name in session.by_test("begin") if name not in ended):
            first, _, rest = str(error).partition("\n")
            return CheckError(f"{first}, in {name}\n{rest}", cause=error.cause)
    return error
