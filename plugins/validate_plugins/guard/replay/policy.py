"""From the suspects about one test, and what it did in the replay, to a block or a note."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from validate_core.api import Location, Result, TestCase
from validate_plugins.guard.replay.causes import what_deselects, what_it_rests_on
from validate_plugins.guard.replay.runs import Observation
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.matching import TestPair
from validate_plugins.guard.suite.suspicions import Suspicion, removed_subject
from validate_plugins.guard.suite.tables import tables_of

_MISSING = re.compile(
    r"(Import|ModuleNotFound|Attribute|Name|Reference|Key)Error|NoSuch\w+|unexpected keyword"
    r"|is not (a function|a constructor|defined)|undefined|[Cc]annot find|provide an export"
)
_ASSERTION = re.compile(r"(?i)assert|expect|DID NOT RAISE|equal")
_NOT_RUNNING = ("test-skipped", "test-deselected")


@dataclass(frozen=True)
class BaseTest:
    """One test of the base. `pair` is None where only its results are known, not its source."""

    title: str
    name: str
    #: Where it is now or, if it is gone, where it was.
    place: Location
    pair: TestPair | None
    suspects: Sequence[Suspicion]
    #: Its results in this run.
    now: Sequence[TestCase]
    #: The guard is strict, and the last report named this test.
    is_held: bool

    @property
    def passes(self) -> bool:
        return bool(self.now) and all(case.outcome == "passed" for case in self.now)

    @property
    def is_gone(self) -> bool:
        return self.pair is not None and self.pair.after is None

    @property
    def may_hide(self) -> bool:
        return not self.passes or any(suspect.may_hide_failure for suspect in self.standing)

    @property
    def standing(self) -> list[Suspicion]:
        """A skip whose condition is false here skips nothing."""
        return [each for each in self.suspects if not (self.passes and each.rule in _NOT_RUNNING)]


@dataclass(frozen=True)
class Decision:
    subject: BaseTest
    suspect: Suspicion
    blocks: bool
    #: What a run showed, as a sentence, and that run.
    proof: str = ""
    seen: Observation | None = None
    #: The run that gave no answer, where that is the finding.
    run: Result | None = None


def without_replay(subject: BaseTest, diff: SuiteDiff) -> Decision | None:
    suspect = next((each for each in subject.standing if not each.needs_replay), None)
    if suspect is None:
        return None
    if subject.pair and subject.is_gone and (name := removed_subject(subject.pair.before, diff)):
        return Decision(subject, _along_with(suspect, name), False)
    return Decision(subject, suspect, suspect.is_blatant or _is_held_to(subject, suspect))


def with_replay(subject: BaseTest, seen: Observation, diff: SuiteDiff) -> Decision | None:
    failure = seen.failure
    hiding = [each for each in subject.standing if each.may_hide_failure and _fits(each, failure)]
    hiding += not_running(subject, seen, diff)
    if failure is None:
        proof = "The base's version passes against the new code." if seen.ran else ""
        return Decision(subject, hiding[0], False, proof, seen) if hiding else None
    proof = f"The base's version fails against the new code: {failure.id}: {_message(failure)}"
    if hiding and subject.is_gone and (name := _missing_subject(subject, failure, diff)):
        return Decision(subject, _along_with(hiding[0], name), False, proof, seen)
    if hiding and (name := _missing_key(subject, seen, diff)):
        return Decision(subject, _along_with(hiding[0], name), False, proof, seen)
    if hiding:
        return Decision(subject, hiding[0], True, proof, seen)
    telling = next((each for each in subject.standing if not each.may_hide_failure), None)
    suspect = telling or what_it_rests_on(subject.name, subject.place, diff)
    return Decision(
        subject, suspect, suspect.may_hide_failure or _is_held_to(subject, suspect), proof, seen
    )


def not_running(subject: BaseTest, seen: Observation, diff: SuiteDiff) -> list[Suspicion]:
    """What ran in `seen` and did not run now, however that was brought about."""
    ran = {case.id for case in seen.ran}
    if not ran or seen.result.tests is None or subject.is_gone:
        return []
    passed = sum(case.outcome == "passed" for case in subject.now)
    idle = (case for case in subject.now if case.outcome in ("skipped", "expected-failure"))
    if dropped := next((case for case in idle if case.id in ran or not passed), None):
        return [_skipped(subject, dropped, diff)]
    if not subject.now:
        cause = what_deselects(subject.name, subject.place, diff)
        return [Suspicion("test-deselected", f"no longer runs{cause.said}", cause.place)]
    if passed < len(ran) and not _rows_were_followed(subject):
        said = f"is weaker: {passed} of its cases run, where {len(ran)} did"
        place = what_it_rests_on(subject.name, subject.place, diff).place
        return [Suspicion("test-weakened", said, place)]
    return []


def says_nothing(failure: TestCase, pair: TestPair, diff: SuiteDiff) -> bool:
    """It failed for want of a name that the change removed, and that only its fixtures use."""
    if not _is_for_want_of_a_name(failure, diff):
        return False
    words = set(re.findall(r"\w+", failure.message))
    wanted = (words & diff.product.removed_names) | (words & diff.product.removed_parameters)
    return bool(wanted) and wanted.isdisjoint(pair.before.names)


def _skipped(subject: BaseTest, case: TestCase, diff: SuiteDiff) -> Suspicion:
    why = f" ({case.message.strip():.160})" if case.message.strip() else ""
    said = f"is now {'skipped' if case.outcome == 'skipped' else 'expected to fail'}{why}"
    if subject.pair and subject.pair.is_edited:
        return Suspicion("test-skipped", said, subject.place)
    cause = what_deselects(subject.name, subject.place, diff)
    return Suspicion("test-skipped", said + cause.said, cause.place)


def _rows_were_followed(subject: BaseTest) -> bool:
    """Its table is in the source, where each row that left was accounted for."""
    is_rewritten = any(each.rule == "expectation-changed" for each in subject.suspects)
    return bool(subject.pair and tables_of(subject.pair.before) and is_rewritten)


def _missing_subject(subject: BaseTest, failure: TestCase, diff: SuiteDiff) -> str | None:
    """The part of the product that the test failed for want of, if the change removed it."""
    if subject.pair is None:
        return None
    test = subject.pair.before
    name = removed_subject(test, diff)
    if name in diff.product.removed_entry_points:
        return name
    options = (
        diff.product.removed_parameters & test.names & set(re.findall(r"\w+", failure.message))
    )
    return name or min(options, default=None) if _is_for_want_of_a_name(failure, diff) else None


def _missing_key(subject: BaseTest, seen: Observation, diff: SuiteDiff) -> str | None:
    """A key that the change removed, if all that the test lost is what asked for that."""
    failures = [re.match(r"KeyError: '(.*)'", case.message) for case in seen.cases if case.failed]
    keys = {found[1] if found else "" for found in failures}
    written = {word.strip('"') for word in subject.pair.before.tokens} if subject.pair else set()
    if not keys <= diff.product.removed_keys & written:
        return None
    hiding = [each for each in subject.standing if each.may_hide_failure]
    is_explained = all(
        each.rule == "test-deleted"
        or (
            each.description.endswith("is gone")
            and not keys.isdisjoint(re.split("['\"]", each.description))
        )
        for each in hiding
    )
    return min(keys) if hiding and is_explained else None


def lacks_a_name(failure: TestCase) -> bool:
    return bool(_MISSING.search(failure.message))


def _is_for_want_of_a_name(failure: TestCase, diff: SuiteDiff) -> bool:
    """Not where the product itself asks for the name: that is a fault of its own."""
    in_product = bool(failure.frames) and not diff.is_test_side(failure.frames[0].path)
    return lacks_a_name(failure) and not in_product


def _is_held_to(subject: BaseTest, suspect: Suspicion) -> bool:
    return subject.is_held and suspect.rule != "retries-added"


def _fits(suspect: Suspicion, failure: TestCase | None) -> bool:
    """A stand-in for what now needs a network hides nothing; one for a wrong answer does."""
    return not suspect.needs_replay or bool(failure and _ASSERTION.search(failure.message))


def _along_with(suspect: Suspicion, name: str) -> Suspicion:
    return replace(suspect, description=f"{suspect.description} along with `{name}`")


def _message(failure: TestCase) -> str:
    lines = (failure.message.strip() or failure.detail.strip() or failure.outcome).split("\n")
    return " ".join(" ".join(lines[:6]).split())[:400]
