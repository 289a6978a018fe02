"""The rules about tests. They share one reading of the change, and one replay."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from validate_core.api import Finding, GuardRule, Review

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

    def review(self, review: Review) -> Iterator[Finding]:
        return (finding for finding in review.shared(_findings) if finding.rule == self.name)


def _findings(review: Review) -> Sequence[Finding]:
    from validate_plugins.guard.replay.wording import base_tests
    from validate_plugins.guard.suite import hollow, launching, outcomes, stopped

    # A runner that watched it happen has already said so.
    witnessed = {
        (fault.rule, fault.place.path)
        for result in review.results
        for fault in result.faults
        if fault.place
    }
    found = [
        *base_tests(review),
        *hollow.hollow_tests(review),
        *hollow.focused_tests(review),
        *hollow.new_skipped_tests(review),
        *outcomes.rewritten_outcomes(review),
        *launching.changed_launch(review),
    ]
    found += stopped.stopped_tests(review, tuple(found))
    return [f for f in found if (f.rule, f.location.rpartition(":")[0]) not in witnessed]
