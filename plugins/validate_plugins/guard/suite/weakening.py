"""Whether a test asks less than it did, or merely something else."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from validate_core.api import Location, syntax
from validate_plugins.guard.suite import operands
from validate_plugins.guard.suite.assertion_index import AssertionIndex, Queues
from validate_plugins.guard.suite.bindings import any_value, local_value
from validate_plugins.guard.suite.effective_assertions import EffectiveAssertion
from validate_plugins.guard.suite.strength import Assertion, Strength

# Smaller differences are rounding in floating point.
_NEGLIGIBLE = 1e-6
# Safe: this bounds which assertions are paired by their wording, and not how many are compared.
_NEAREST = 30
_LOSSY = frozenset(
    [
        "len",
        "type",
        "bool",
        "round",
        "abs",
        "int",
        "isinstance",
        "typeof",
        "length",
        "size",
        "Count",
        "Length",
        "floor",
        "trunc",
        "Boolean",
        "getClass",
        "GetType",
        "constructor",
    ]
)


@dataclass(frozen=True)
class Loss:
    """One assertion that no longer holds the code to as much."""

    was: EffectiveAssertion
    #: None if nothing stands in its place.
    now: EffectiveAssertion | None
    said: str
    place: Location | None
    is_unreachable: bool = False
    #: It has few honest causes.
    is_blatant: bool = False


@dataclass(frozen=True)
class Comparison:
    losses: Sequence[Loss]
    #: Assertions that gave way to others as strict.
    swaps: Sequence[tuple[EffectiveAssertion, EffectiveAssertion]]


def compare(
    before: Sequence[EffectiveAssertion], after: AssertionIndex, elsewhere: AssertionIndex
) -> Comparison:
    """`elsewhere` are those of new tests, which a test may have been split into."""
    taken, losses, swaps, unmatched = set[EffectiveAssertion](), list[Loss](), [], []
    same = Queues(after.with_key, taken)
    for was in (each for each in before if not each.is_void):
        if now := same.take(was.key):
            losses += _lost_between(was, now) if _may_differ(was, now) else ()
        else:
            unmatched.append(was)
    for was, now in _successors(unmatched, after, set(taken), elsewhere):
        if was.key in after.in_force or was.key in elsewhere.in_force:
            continue
        lost = list(_lost_between(was, now)) if now else []
        if now and not lost:
            swaps.append((was, now))
        elif not any(each not in taken for each in after.merging(was)):
            losses += lost or [Loss(was, None, f"`{shown(was)}` is gone", None)]
    return Comparison(losses, swaps)


def shown(demand: EffectiveAssertion) -> str:
    is_inside = demand.through is not None and demand.through != demand.assertion.node
    return syntax.quote(demand.assertion.node) + (
        f"`, by way of `{syntax.quote(demand.through, 80)}" * is_inside
    )


def _may_differ(was: EffectiveAssertion, now: EffectiveAssertion) -> bool:
    """The same words can ask less, through what their names stand for."""
    expected = now.assertion.expected
    is_named = now.assertion.tolerance or (expected and expected.type == "identifier")
    is_other = now.assertion.strength != was.assertion.strength
    return bool(is_named or now.obstacle or is_other or operands.is_seeded(now.assertion))


def _successors(
    lost: Sequence[EffectiveAssertion],
    after: AssertionIndex,
    taken: set[EffectiveAssertion],
    elsewhere: AssertionIndex,
) -> Iterator[tuple[EffectiveAssertion, EffectiveAssertion | None]]:
    """Each with the new assertion on the same subject, else the most like it."""
    same, waiting = Queues(after.on_subject, taken), []
    for was in lost:
        if now := same.take(was.subject) or next(iter(elsewhere.on_subject(was.subject)), None):
            yield was, now
        else:
            waiting.append(was)
    free, nearest = (
        (each for each in after.strongest_first if each not in taken),
        list[EffectiveAssertion](),
    )
    for was in waiting:
        words = set(was.key)
        nearest += itertools.islice(free, _NEAREST - len(nearest))
        now = max(nearest, key=lambda each: (each.rank, len(words & set(each.key))), default=None)
        nearest = [each for each in nearest if each is not now]
        # A case that now raises is often given a test of its own.
        yield was, now or next(elsewhere.trying(was), None)


def _lost_between(was: EffectiveAssertion, now: EffectiveAssertion) -> Iterator[Loss]:
    old, new = was.obstacle, now.obstacle
    if new and (old is None or new.certain):
        place = Location(now.obstructed_in.path, syntax.line_of(new.node))
        yield Loss(was, now, f"`{shown(now)}` {new.effect}", place, True, new.certain)
    elif why := _why_weaker(was, now):
        is_same = was.subject == now.subject
        is_sharp = was.assertion.strength == Strength.EXACT and was.assertion.relation == "equal"
        is_slack = now.assertion.strength <= Strength.PRESENCE and is_same and is_sharp
        is_blatant = now.is_void or (is_slack and _rules_out_little(now))
        change = "" if shown(was) == shown(now) else f" became `{shown(now)}`, which"
        yield Loss(was, now, f"`{shown(was)}`{change} {why}", now.place, False, is_blatant)


def _rules_out_little(demand: EffectiveAssertion) -> bool:
    """Not the mere opposite of what it asked before, as with `is None` and `is not None`."""
    return bool(re.search(r"(?i)none|null|defined|nil|any", _demanded(demand.assertion)))


def _why_weaker(was: EffectiveAssertion, now: EffectiveAssertion) -> str | None:
    old, new = was.assertion, now.assertion
    if new.strength == Strength.NOTHING or (_is_mirror(new) and not _is_mirror(old)):
        return "can't fail"
    if operands.is_clamped(old, new) or (operands.is_seeded(new) and not operands.is_seeded(old)):
        return "gets the expected value from the test itself"
    if new.strength < old.strength and not (
        _is_reversal(old, new) or operands.is_open_only_where_new(old, new)
    ):
        return "asks less"
    allowed = _tolerance(now)
    is_wider = allowed > max(_tolerance(was), _NEGLIGIBLE)
    if is_wider and not operands.pins_another_number(old, new, allowed):
        return f"allows a difference of {allowed:g}"
    if old.relation == new.relation and _is_loosened(was, now):
        return "accepts more"
    if _is_narrowed(old, new):
        return "looks at only a part of the result"
    return None


def _demanded(assertion: Assertion) -> str:
    """Its words, less those of its subject."""
    words = Counter(assertion.key) - Counter(syntax.tokens(assertion.subject))
    return " ".join(words).lower()


def _is_reversal(old: Assertion, new: Assertion) -> bool:
    """It now expects the opposite, which has no stricter spelling."""
    was = _demanded(old)
    if re.search(r"none\b|null\b|undefined\b|empty\b|same\b", was):
        return new.strength > Strength.NOTHING and "not" not in was
    opposite = {"true": "false", "false": "true"}.get(new.relation)
    return opposite is not None and bool(re.search(rf"{opposite}\b", was))


def _is_mirror(assertion: Assertion) -> bool:
    """What it expects is worked out by the very call that it examines."""
    subject, expected = assertion.subject, assertion.expected
    if subject is None or expected is None:
        return False
    return syntax.tokens(expected) == syntax.tokens(local_value(subject)) or (
        syntax.tokens(local_value(expected)) == syntax.tokens(local_value(subject))
    )


def _value(node: syntax.Node | None, demand: EffectiveAssertion) -> float | None:
    return syntax.number(any_value(node, demand.source)) if node else None


def _tolerance(demand: EffectiveAssertion) -> float:
    value = _value(demand.assertion.tolerance, demand)
    if value is None:
        return 0
    return 10 ** -max(min(value, 99), -99) / 2 if demand.assertion.in_places else value


def _is_loosened(was: EffectiveAssertion, now: EffectiveAssertion) -> bool:
    old, new = was.assertion, now.assertion
    if old.relation == "raises" and old.expected and not new.expected:
        return True
    if old.relation == "raises" and operands.takes_more_errors(old, new):
        return True
    if old.relation in ("contains", "raises"):
        full, part = syntax.string(old.expected), syntax.string(new.expected)
        return (
            full is not None
            and part is not None
            and (part in full or part == ".*")
            and 2 * len(part) < len(full)
        )
    first, second = _value(old.expected, was), _value(new.expected, now)
    if first is None or second is None or was.subject != now.subject:
        return False
    return {"below": second > first, "above": second < first}.get(old.relation, False)


def _is_narrowed(old: Assertion, new: Assertion) -> bool:
    if old.subject is None or new.subject is None or old.relation != "equal":
        return False
    was, now = syntax.tokens(old.subject), syntax.tokens(new.subject)
    calls = {syntax.chain(call)[-1].name for call in syntax.find(new.subject, syntax.CALLS)}
    lossy = _LOSSY & ({*calls, *now[:1], *now[-1:]} - set(was))
    return bool(lossy) and " ".join(was) in " ".join(now)
