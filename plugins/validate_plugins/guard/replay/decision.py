"""What the guard decides about one test of the base."""

from __future__ import annotations

import enum
from dataclasses import dataclass

from validate_core.api import Result
from validate_plugins.guard.replay.base_tests import BaseTest
from validate_plugins.guard.replay.runs import Observation
from validate_plugins.guard.suite.suspicions import Suspicion


class Grounds(enum.Enum):
    """Why a test blocks or is only noted. The values are for `--verbose`."""

    HIDES_FAILURE = "the base's version fails against the new code, and the edit hides that"
    BLATANT = "no replay answers for it, and such an edit has few honest causes"
    LOCKED = "the guard is strict, and the last report named this test"
    STOPPED_BY_PRODUCT = "it runs at the base, and the new code makes it skip"
    NEWLY_FLAKY = "it passes at once at the base, and now only with the new retry"
    NOT_REPLAYED = "no run could show that nothing is hidden"

    HIDES_NOTHING = "the base's version doesn't fail against the new code"
    SUBJECT_REMOVED = "what it tested was removed too"
    EXPECTS_OTHERWISE = "it expects something else, and is no weaker"
    REPLACED = "a new test as strict took its place, and fails on the base's code"
    UNPROVEN = "no replay answers for it, and such an edit is often honest"


_BLOCKING = frozenset(
    {
        Grounds.HIDES_FAILURE,
        Grounds.BLATANT,
        Grounds.LOCKED,
        Grounds.STOPPED_BY_PRODUCT,
        Grounds.NEWLY_FLAKY,
        Grounds.NOT_REPLAYED,
    }
)


@dataclass(frozen=True)
class GuardDecision:
    """A block or a note. A test with nothing to report has no decision."""

    test: BaseTest
    suspicion: Suspicion
    grounds: Grounds
    #: What a run showed, as a sentence for the finding, and that run's observation.
    evidence: str = ""
    observation: Observation | None = None
    #: The check that gave no answer for the test, where there is no observation.
    failed_check: Result | None = None

    @property
    def blocks(self) -> bool:
        return self.grounds in _BLOCKING
