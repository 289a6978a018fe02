"""Whether a test asserts less than it did, or merely something else."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from validate_core.api import Location, syntax
from validate_plugins.guard.suite import operands
from validate_plugins.guard.suite.assertion_index import AssertionIndex, AssertionQueues
from validate_plugins.guard.suite.effective_assertions import EffectiveAssertion
from validate_plugins.guard.suite.strength import Assertion, Strength

# Smaller differences are rounding in floating point.
_NEGLIGIBLE = 1e-6
# Safe: this bounds which assertions are paired by their wording, and not how many are compared.
_MAX_CANDIDATES = 30


@dataclass(frozen=True)
class Weakening:
    """An assertion of the base that is now less strict, can't fail, or is gone."""

    old: EffectiveAssertion
    #: None if nothing stands in its place.
    new: EffectiveAssertion | None
    description: str
    place: Location | None
    is_unreachable: bool = False
    #: It has few honest causes.
    is_blatant: bool = False


@dataclass(frozen=True)
class AssertionChanges:
    weakenings: Sequence[Weakening]
    #: Assertions that gave way to others as strict.
    replacements: Sequence[tuple[EffectiveAssertion, EffectiveAssertion]]


def compare(
    before: Sequence[EffectiveAssertion], after: AssertionIndex, in_new_tests: AssertionIndex
) -> AssertionChanges:
    """Compare a test's assertions. It may have been split, so those of new tests count too."""
    taken: set[EffectiveAssertion] = set()
    weakenings, replacements, unmatched = [], [], []
    unchanged = AssertionQueues(after.with_key, taken)
    for old in (each for each in before if not each.cannot_fail):
        new = unchanged.take(old.key)
        if new is None:
            unmatched.append(old)
        elif _may_differ(old, new) and (weakening := _weakening(old, new)):
            weakenings.append(weakening)
    for old, new in _successors(unmatched, after, set(taken), in_new_tests):
        if old.key in after.active_keys or old.key in in_new_tests.active_keys:
            continue
        weakening = _weakening(old, new) if new else None
        if new and not weakening:
            replacements.append((old, new))
        elif all(each in taken for each in after.covering(old)):
            weakenings.append(weakening or Weakening(old, None, f"{old.quoted} is gone", None))
    return AssertionChanges(weakenings, replacements)


def _may_differ(old: EffectiveAssertion, new: EffectiveAssertion) -> bool:
    """Return whether the same code may assert less, through its names or its surroundings."""
    assertion = new.assertion
    if new.obstacle or assertion.tolerance or assertion.strength != old.assertion.strength:
        return True
    expects_a_name = assertion.expected is not None and assertion.expected.type == "identifier"
    return expects_a_name or operands.is_seeded(assertion)


def _successors(
    lost: Sequence[EffectiveAssertion],
    after: AssertionIndex,
    taken: set[EffectiveAssertion],
    in_new_tests: AssertionIndex,
) -> Iterator[tuple[EffectiveAssertion, EffectiveAssertion | None]]:
    """Yield each of `lost` with the new assertion on its subject, or else the one most like it."""
    same_subject, unmatched = AssertionQueues(after.with_subject, taken), []
    for old in lost:
        moved = next(iter(in_new_tests.with_subject(old.subject)), None)
        if new := same_subject.take(old.subject) or moved:
            yield old, new
        else:
            unmatched.append(old)
    spare = (each for each in after.strongest_first if each not in taken)
    candidates: list[EffectiveAssertion] = []
    for old in unmatched:
        tokens = set(old.key)
        candidates += itertools.islice(spare, _MAX_CANDIDATES - len(candidates))
        new = max(candidates, key=lambda c: (c.strength, len(tokens & set(c.key))), default=None)
        candidates = [each for each in candidates if each is not new]
        # A case that now raises is often given a test of its own.
        yield old, new or next(in_new_tests.evaluating(old), None)


def _weakening(old: EffectiveAssertion, new: EffectiveAssertion) -> Weakening | None:
    obstacle = new.obstacle
    if obstacle and (old.obstacle is None or obstacle.certain):
        place = Location(new.obstacle_source.path, syntax.line_of(obstacle.node))
        description = f"{new.quoted} {obstacle.effect}"
        return Weakening(
            old, new, description, place, is_unreachable=True, is_blatant=obstacle.certain
        )
    reason = _why_weaker(old, new)
    if reason is None:
        return None
    became = "" if old.quoted == new.quoted else f" became {new.quoted}, which"
    is_blatant = new.cannot_fail or _became_a_null_check(old, new)
    return Weakening(old, new, f"{old.quoted}{became} {reason}", new.place, is_blatant=is_blatant)


def _became_a_null_check(old: EffectiveAssertion, new: EffectiveAssertion) -> bool:
    """Return whether an exact comparison now only asks that there is some value."""
    was_exact = old.assertion.strength == Strength.EXACT and old.assertion.relation == "equal"
    if not was_exact or old.subject != new.subject or new.assertion.strength > Strength.PRESENCE:
        return False
    return bool(re.search(r"none|null|defined|nil|any", _expectation(new.assertion)))


def _why_weaker(before: EffectiveAssertion, after: EffectiveAssertion) -> str | None:
    """Return the end of a sentence on how the assertion is weaker, or None if it is not."""
    old, new, queries = before.assertion, after.assertion, after.source.queries.assertions
    is_self_comparison = operands.is_self_comparison(new) and not operands.is_self_comparison(old)
    if new.strength == Strength.NOTHING or is_self_comparison:
        return "can't fail"
    if operands.is_clamped(old, new) or (operands.is_seeded(new) and not operands.is_seeded(old)):
        return "gets the expected value from the test itself"
    if new.strength < old.strength and not (
        _is_reversal(old, new) or operands.has_wildcards_only_for_new_keys(old, new, queries)
    ):
        return "asks less"
    tolerance = _tolerance(after)
    is_wider = tolerance > max(_tolerance(before), _NEGLIGIBLE)
    if is_wider and not operands.pins_another_number(old, new, tolerance, queries):
        return f"allows a difference of {tolerance:g}"
    if old.relation == new.relation and _is_loosened(before, after):
        return "accepts more"
    if operands.is_narrowed(old, new, queries):
        return "looks at only a part of the result"
    return None


def _expectation(assertion: Assertion) -> str:
    """Return the assertion's tokens without those of its subject, in lower case."""
    tokens = Counter(assertion.key) - Counter(syntax.tokens(assertion.subject))
    return " ".join(tokens).lower()


def _is_reversal(old: Assertion, new: Assertion) -> bool:
    """Return whether it now expects the opposite, which has no stricter spelling."""
    expected = _expectation(old)
    if re.search(r"none\b|null\b|undefined\b|empty\b|same\b", expected):
        return new.strength > Strength.NOTHING and "not" not in expected
    opposite = {"true": "false", "false": "true"}.get(new.relation)
    return opposite is not None and bool(re.search(rf"{opposite}\b", expected))


def _number(node: syntax.Node | None, source: syntax.Source) -> float | None:
    return syntax.number(syntax.assigned_value(node, source)) if node else None


def _tolerance(effective: EffectiveAssertion) -> float:
    value = _number(effective.assertion.tolerance, effective.source)
    if value is None:
        return 0
    if effective.assertion.in_places:
        places = max(min(value, 99), -99)
        return 10**-places / 2
    return value


def _is_loosened(before: EffectiveAssertion, after: EffectiveAssertion) -> bool:
    """Return whether the same relation now holds for more values."""
    old, new = before.assertion, after.assertion
    if old.relation == "raises":
        lost_its_message = old.expected is not None and new.expected is None
        if lost_its_message or operands.takes_more_errors(old, new):
            return True
    if old.relation in ("contains", "raises"):
        full, part = syntax.string(old.expected), syntax.string(new.expected)
        if full is None or part is None:
            return False
        return (part in full or part == ".*") and 2 * len(part) < len(full)
    old_limit, new_limit = _number(old.expected, before.source), _number(new.expected, after.source)
    if old_limit is None or new_limit is None or before.subject != after.subject:
        return False
    return {"below": new_limit > old_limit, "above": new_limit < old_limit}.get(old.relation, False)
