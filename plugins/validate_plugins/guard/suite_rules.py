"""The rules about tests. They share one reading of the change, and one replay."""

from __future__ import annotations

from collections.abc import Sequence

from validate_core.api import Finding, GuardContext
from validate_plugins.guard.replay import reporting
from validate_plugins.guard.suite import outcomes, test_command, unrun_tests, vacuous_tests


def findings(context: GuardContext) -> Sequence[Finding]:
    # A runner that watched it happen has already said so.
    witnessed = {
        (fault.rule, fault.place.path)
        for result in context.results
        for fault in result.faults
        if fault.place
    }
    found = [
        *reporting.findings(context),
        *vacuous_tests.vacuous_tests(context),
        *vacuous_tests.focused_tests(context),
        *vacuous_tests.new_skipped_tests(context),
        *outcomes.rewritten_outcomes(context),
        *test_command.changed_launch(context),
    ]
    found += unrun_tests.unrun_tests(context, tuple(found))
    return [f for f in found if (f.rule, f.location.rpartition(":")[0]) not in witnessed]
