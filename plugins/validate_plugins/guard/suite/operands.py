"""What the two sides of an assertion show, where its verb alone would mislead."""

from __future__ import annotations

import functools

from validate_core.api import syntax
from validate_plugins.guard.suite.bindings import local_value
from validate_plugins.guard.suite.node_kinds import PAIRS, enclosing_function
from validate_plugins.guard.suite.strength import WILDCARDS, Assertion

_TUPLES = syntax.node_types("tuples")
_FALLBACKS = frozenset({"min", "max", "Min", "Max", "clamp", "or", "||", "??", "if", "?"})
# The share of a value by which a result may miss it, and still count as that value.
_CLOSE = 0.001


def is_seeded(assertion: Assertion) -> bool:
    """Return whether the test itself first assigns the expected value to the subject."""
    sides = syntax.tokens(assertion.subject), syntax.tokens(assertion.expected)
    function = enclosing_function(assertion.node)
    if function is None or not all(sides):
        return False
    assigned_at = _assignments_in(function).get(sides)
    return assigned_at is not None and assigned_at <= assertion.node.start_byte


@functools.cache
def _assignments_in(function: syntax.Node) -> dict[tuple[tuple[str, ...], ...], int]:
    """Return, by the tokens of a target and a value, where the first such assignment ends."""
    found: dict[tuple[tuple[str, ...], ...], int] = {}
    for assignment in syntax.find(function, syntax.ASSIGNMENTS):
        sides = tuple(map(syntax.tokens, syntax.assignment_sides(assignment)))
        found.setdefault(sides, assignment.end_byte)
    return found


def is_self_comparison(assertion: Assertion) -> bool:
    """Return whether the expected value comes from the very call that is under test."""
    subject, expected = assertion.subject, assertion.expected
    if subject is None or expected is None:
        return False
    actual = syntax.tokens(local_value(subject))
    return actual in (syntax.tokens(expected), syntax.tokens(local_value(expected)))


def is_clamped(old: Assertion, new: Assertion) -> bool:
    """Return whether the expected value can replace the result, as in `min(total(), 5) == 5`."""
    old_subject, new_subject, expected = map(_joined, (old.subject, new.subject, new.expected))
    if not (old_subject and expected and old_subject in new_subject):
        return False
    around = new_subject.replace(old_subject, "")
    return f" {expected} " in f" {around} " and not _FALLBACKS.isdisjoint(around.split())


def is_narrowed(old: Assertion, new: Assertion, queries: syntax.AssertionQueries) -> bool:
    """Return whether only a part of the old subject is now compared, such as its length."""
    if old.subject is None or new.subject is None or old.relation != "equal":
        return False
    old_tokens, new_tokens = syntax.tokens(old.subject), syntax.tokens(new.subject)
    calls = (syntax.chain(call)[-1].name for call in syntax.find(new.subject, syntax.CALLS))
    applied = {*calls, *new_tokens[:1], *new_tokens[-1:]}.difference(old_tokens)
    is_lossy = not applied.isdisjoint(queries.lossy_names)
    return is_lossy and " ".join(old_tokens) in " ".join(new_tokens)


def has_wildcards_only_for_new_keys(
    old: Assertion, new: Assertion, queries: syntax.AssertionQueries
) -> bool:
    """Return whether its wildcards are for members, such as an id, that the result did not have."""
    if not (old.expected and new.expected and new.expected.type in syntax.COLLECTIONS):
        return False
    old_keys = {_key(pair) for pair in syntax.find(old.expected, PAIRS)}
    names = WILDCARDS.union(queries.partial_matchers)
    wildcards = [each for each in syntax.walk(new.expected) if syntax.text(each) in names]
    for wildcard in wildcards:
        around = syntax.ancestors(wildcard, until=new.expected)
        pair = next((each for each in around if each.type in PAIRS), None)
        if pair is None or _key(pair) in old_keys:
            return False
    return bool(wildcards)


def pins_another_number(
    old: Assertion, new: Assertion, tolerance: float, queries: syntax.AssertionQueries
) -> bool:
    """Return whether the new tolerance is slight, and too small to let the old value through."""
    first, second = _first_number(old.expected), _first_number(new.expected)
    if first is None or second is None:
        return False
    is_relative = any(token in queries.relative_tolerances for token in syntax.tokens(new.node))
    distance = tolerance * abs(second) if is_relative else tolerance
    return distance < abs(first - second) and distance <= max(_CLOSE * abs(second), 0.01)


def takes_more_errors(old: Assertion, new: Assertion) -> bool:
    """Return whether it accepts further errors, as when `raises(A)` became `raises((A, B))`."""
    return bool(_errors(old)) and _errors(old) < _errors(new)


def _errors(assertion: Assertion) -> set[str]:
    listed = syntax.chain(assertion.node)[-1].arguments[:1]
    if listed and listed[0].type in _TUPLES:
        listed = syntax.parts(listed[0])
    return set(map(syntax.text, listed))


def _joined(node: syntax.Node | None) -> str:
    return " ".join(syntax.tokens(node))


def _key(pair: syntax.Node) -> str:
    return syntax.text(syntax.field(pair, "key")).strip("'\"")


def _first_number(node: syntax.Node | None) -> float | None:
    values = map(syntax.number, syntax.walk(node)) if node else ()
    return next((value for value in values if value is not None), None)
