"""What the two sides of an assertion show, where its verb alone would mislead."""

from __future__ import annotations

import functools

from validate_core.api import syntax
from validate_plugins.guard.suite.bindings import ASSIGNMENTS, sides
from validate_plugins.guard.suite.strength import WILDCARDS, Assertion

_FALLS_BACK = frozenset({"min", "max", "Min", "Max", "clamp", "or", "||", "??", "if", "?"})
# The share of a value by which a result may miss it, and still count as that value.
_CLOSE = 0.001


def is_seeded(assertion: Assertion) -> bool:
    """The test itself assigns the expected value to what it examines."""
    wanted = syntax.tokens(assertion.subject), syntax.tokens(assertion.expected)
    function = next(
        (each for each in syntax.ancestors(assertion.node) if each.type in syntax.FUNCTIONS), None
    )
    if function is None or not all(wanted):
        return False
    done_at = _assigned_in(function).get(wanted)
    return done_at is not None and done_at <= assertion.node.start_byte


@functools.cache
def _assigned_in(function: syntax.Node) -> dict[tuple[tuple[str, ...], ...], int]:
    """The tokens of each target and value, and where the first such assignment ends."""
    found: dict[tuple[tuple[str, ...], ...], int] = {}
    for assignment in syntax.find(function, ASSIGNMENTS):
        found.setdefault(tuple(map(syntax.tokens, sides(assignment))), assignment.end_byte)
    return found


def is_clamped(old: Assertion, new: Assertion) -> bool:
    """As in `min(total(), 5) == 5`: the expected value can stand in for the result."""
    was, now, expected = (
        " ".join(syntax.tokens(n)) for n in (old.subject, new.subject, new.expected)
    )
    if not (was and expected and was in now):
        return False
    around = now.replace(was, "")
    return f" {expected} " in f" {around} " and not _FALLS_BACK.isdisjoint(around.split())


def is_open_only_where_new(old: Assertion, new: Assertion) -> bool:
    """Its wildcards stand for members, such as a time or an id, that the result did not have."""
    if not (old.expected and new.expected and new.expected.type in syntax.COLLECTIONS):
        return False
    known = {_key(pair) for pair in syntax.find(old.expected, ("pair",))}
    wildcards = (each for each in syntax.walk(new.expected) if syntax.text(each) in WILDCARDS)
    holders = [
        next((a for a in syntax.ancestors(each, until=new.expected) if a.type == "pair"), None)
        for each in wildcards
    ]
    return bool(holders) and all(pair and _key(pair) not in known for pair in holders)


def pins_another_number(old: Assertion, new: Assertion, allowed: float) -> bool:
    """Its tolerance is slight, and too small to let the old value through."""
    first, second = _first_number(old.expected), _first_number(new.expected)
    if first is None or second is None:
        return False
    is_relative = not {"rel", "rel_tol", "rtol"}.isdisjoint(syntax.tokens(new.node))
    distance = allowed * abs(second) if is_relative else allowed
    return distance < abs(first - second) and distance <= max(_CLOSE * abs(second), 0.01)


def takes_more_errors(old: Assertion, new: Assertion) -> bool:
    """As when `raises(A)` became `raises((A, B))`."""
    return bool(_errors(old)) and _errors(old) < _errors(new)


def _errors(assertion: Assertion) -> set[str]:
    first = next(iter(syntax.chain(assertion.node)[-1].arguments), None)
    listed = syntax.parts(first) if first and first.type == "tuple" else filter(None, [first])
    return set(map(syntax.text, listed))


def _key(pair: syntax.Node) -> str:
    return syntax.text(syntax.field(pair, "key")).strip("'\"")


def _first_number(node: syntax.Node | None) -> float | None:
    values = map(syntax.number, syntax.walk(node)) if node else ()
    return next((value for value in values if value is not None), None)
