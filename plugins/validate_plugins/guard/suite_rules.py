"""The rules about tests. They share one reading of the change, and one replay."""

from __future__ import annotations

from collections.abc import Sequence

from validate_core.api import Finding, GuardContext
from validate_plugins.guard.replay import reporting
from validate_plugins.guard.suite import (
    new_marks,
    outcomes,
    test_command,
    unrun_tests,
    vacuous_tests,
)


def findings(context: GuardContext) -> Sequence[Finding]:
    """Return the findings of all the rules about tests, without those that a runner has made."""
    found = [
        *reporting.findings(context),
        *vacuous_tests.vacuous_tests(context),
        *new_marks.focused_tests(context),
        *new_marks.new_skipped_tests(context),
        *outcomes.rewritten_outcomes(context),
        *test_command.changed_test_command(context),
    ]
    found += unrun_tests.unrun_tests(context, tuple(found))
    faults = (fault for result in context.results for fault in result.faults)
    reported = {(fault.rule, fault.place.path) for fault in faults if fault.place}
    return [each for each in found if (each.rule, each.location.rpartition(":")[0]) not in reported]
