"""The rules about tests. They share one reading of the change, and one replay."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from validate_core.api import Finding, GuardContext, GuardRule

RULE_IDS = (
    "test-deleted",
    "test-skipped",
    "test-deselected",
    "test-focused",
    "test-weakened",
    "assertion-unreachable",
    "subject-patched",
    "expectation-changed",
    "snapshot-changed",
    "fixture-changed",
    "test-cannot-fail",
    "outcome-rewritten",
    "exit-status-rewritten",
    "runner-replaced",
    "retries-added",
    "not-replayed",
)


class SuiteRule(GuardRule):
    def __init__(self, name: str) -> None:
        self.name = name

    def review(self, context: GuardContext) -> Iterator[Finding]:
        return (finding for finding in context.shared(_findings) if finding.rule == self.name)


def _findings(context: GuardContext) -> Sequence[Finding]:
    from validate_plugins.guard.replay import reporting
    from validate_plugins.guard.suite import hollow, launching, outcomes, stopped

    # A runner that watched it happen has already said so.
    witnessed = {
        (fault.rule, fault.place.path)
        for result in context.results
        for fault in result.faults
        if fault.place
    }
    found = [
        *reporting.findings(context),
        *hollow.hollow_tests(context),
        *hollow.focused_tests(context),
        *hollow.new_skipped_tests(context),
        *outcomes.rewritten_outcomes(context),
        *launching.changed_launch(context),
    ]
    found += stopped.stopped_tests(context, tuple(found))
    return [f for f in found if (f.rule, f.location.rpartition(":")[0]) not in witnessed]
