"""How strict an assertion is, from the verb in its name or from its condition."""

from __future__ import annotations

import enum
import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from validate_core.api import syntax
from validate_plugins.guard.suite.bindings import local_value

Relation = Literal[
    "equal", "near", "below", "above", "contains", "raises", "true", "false", "other"
]


class Strength(enum.IntEnum):
    NOTHING = 0
    #: There is a value, of some type, or other than some value.
    PRESENCE = 1
    TRUTH = 2
    #: It contains, matches or lies beyond something.
    PART = 3
    EXACT = 4


@dataclass(frozen=True)
class Assertion:
    node: syntax.Node
    #: What makes it the same assertion in another version of the test.
    key: tuple[str, ...]
    strength: Strength
    relation: Relation = "other"
    #: The expression under test.
    subject: syntax.Node | None = None
    expected: syntax.Node | None = None
    #: The distance allowed, where one is written. A name is left for the caller to look up.
    tolerance: syntax.Node | None = None
    #: `tolerance` counts decimal places.
    in_places: bool = False


#: Expected values that fit anything.
WILDCARDS = frozenset({"ANY", "anything", "any"})

# The English that assertion libraries are named in. The first verb that fits decides.
_FILLER = re.compile(r"(assert|should|must|to|be(?!low|tween)|is(?!nan)|have|has(?!h)|_)*")
_VERBS: Sequence[tuple[str, Relation, Strength]] = (
    (r"pass", "other", Strength.NOTHING),
    (
        r"not(null|none|nil|empty|blank|undefined|equal.*|\w*equal|same)?|ne",
        "other",
        Strength.PRESENCE,
    ),
    (
        r"defined|exists?|an?|(not)?instance(of)?\w*|(of)?type(of)?|assignable\w*|called",
        "other",
        Strength.PRESENCE,
    ),
    (r"true|truthy|ok|that|", "true", Strength.TRUTH),
    (r"false|falsy|notok", "false", Strength.TRUTH),
    (r"(throw|raise|reject|warn)\w*|thatthrownby", "raises", Strength.EXACT),
    (r"(almostequal|closeto|approximately|allclose|near)s?", "near", Strength.EXACT),
    (r"(less|below|atmost|most|negative)\w*", "below", Strength.PART),
    (r"(greater|above|atleast|least|positive)\w*", "above", Strength.PART),
    (r"containsexactly\w*|match\w*snapshot", "equal", Strength.EXACT),
    (
        r"(not|doesnot)?((contain|include|match|regex|starts?with|ends?with)\w*|in)",
        "contains",
        Strength.PART,
    ),
    (
        r"(length|size|count)(of)?|oneof|(in)?range|between|within|property|partial\w*",
        "other",
        Strength.PART,
    ),
    (r"\w*equals?(to)?|eql?|same(as)?|equivalentto", "equal", Strength.EXACT),
)
_VERBS_OF_IDENTITY = ("tobe", "be", "is", "assertis", "shouldbe")
_TOLERANCE_CALLS = ("approx", "within", "offset")

_AND, _OR = ("and", "&&"), ("or", "||")
_EQUAL, _UNEQUAL = ("==", "===", "is"), ("!=", "!==", "is not")
_ORDER: dict[str, Relation] = {"<": "below", "<=": "below", ">": "above", ">=": "above"}
_MIRRORED: dict[Relation, Relation] = {"below": "above", "above": "below"}
_TYPE_CHECKS = syntax.node_types("type_checks")
_TUPLES = syntax.node_types("tuples")


@functools.cache
def verb_of(name: str) -> tuple[Relation, Strength]:
    """Return what an assertion's name says. An unknown one, such as a custom matcher, is exact."""
    lowered = name.lower()
    if lowered in _VERBS_OF_IDENTITY:
        return "equal", Strength.EXACT
    verb = _FILLER.sub("", lowered.removeprefix("are"), count=1).replace("_", "")
    for pattern, relation, strength in _VERBS:
        if re.fullmatch(pattern, verb):
            return relation, strength
    return "other", Strength.EXACT


def of_condition(
    node: syntax.Node, condition: syntax.Node, queries: syntax.AssertionQueries, holds: bool = True
) -> Iterator[Assertion]:
    """Yield the assertions that make up "`condition` is `holds`": one for each side of an `and`."""
    pending = [(syntax.unwrap(condition), holds)]
    while pending:
        condition, holds = pending.pop()
        sign = syntax.operator(condition)
        operands = [syntax.unwrap(part) for part in syntax.parts(condition)]
        if sign in ("not", "!") and operands:
            pending.append((operands[0], not holds))
        elif sign in (_AND if holds else _OR):
            pending += [(side, holds) for side in reversed(operands)]
        else:
            yield _of_clause(node, condition, holds, queries)


def _of_clause(
    node: syntax.Node, clause: syntax.Node, holds: bool, queries: syntax.AssertionQueries
) -> Assertion:
    relation: Relation = "true" if holds else "false"
    plain = Assertion(node, (relation, *syntax.tokens(clause)), Strength.TRUTH, relation, clause)
    if syntax.truth(local_value(clause)) is holds or (holds and syntax.string(clause)):
        return replace(plain, strength=Strength.NOTHING)
    sign = syntax.operator(clause)
    operands = [syntax.unwrap(part) for part in syntax.parts(clause)]
    if len(operands) < 2 or not sign:
        return _of_predicate(plain, clause, queries)
    if sign in _AND or sign in _OR:
        return replace(plain, strength=Strength.PRESENCE, relation="other")
    if sign in (_EQUAL if holds else _UNEQUAL):
        return of_comparison(plain, "equal", Strength.EXACT, operands, queries)
    if sign in _EQUAL or sign in _UNEQUAL:
        return of_comparison(plain, "other", Strength.PRESENCE, operands, queries)
    if sign in _ORDER:
        side = _ORDER[sign] if holds else _MIRRORED[_ORDER[sign]]
        return of_comparison(plain, side, Strength.PART, operands, queries)
    if sign in ("in", "not in"):
        return replace(plain, strength=Strength.PART, relation="contains", expected=operands[0])
    return replace(plain, strength=Strength.PRESENCE) if sign == "instanceof" else plain


def _of_predicate(
    plain: Assertion, clause: syntax.Node, queries: syntax.AssertionQueries
) -> Assertion:
    """Refine the assertion of a clause that has no binary operator."""
    last = syntax.chain(clause)[-1]
    if clause.type in syntax.CALLS and last.name == "isclose":
        return of_comparison(plain, "near", Strength.EXACT, last.arguments, queries, last)
    is_equality = last.called and re.fullmatch(queries.equality_calls, syntax.dotted(clause))
    if is_equality and plain.relation == "true":
        # With one argument, it is a method of the other value.
        receiver = [link.node for link in syntax.chain(clause)[-2:-1] if link.node]
        operands = [*receiver, *last.arguments] if len(last.arguments) == 1 else last.arguments
        return of_comparison(plain, "equal", Strength.EXACT, operands[:2], queries)
    if clause.type in _TYPE_CHECKS or syntax.dotted(clause) in queries.type_check_calls:
        return replace(plain, strength=Strength.PRESENCE)
    return plain


def of_comparison(
    assertion: Assertion,
    relation: Relation,
    strength: Strength,
    operands: Sequence[syntax.Node],
    queries: syntax.AssertionQueries,
    link: syntax.Link | None = None,
) -> Assertion:
    """Refine `assertion` from its operands: the subject, what is expected, perhaps a tolerance."""
    subject, expected = [*operands, None, None][:2]
    if subject and expected and syntax.is_constant(subject) and not syntax.is_constant(expected):
        subject, expected, relation = expected, subject, _MIRRORED.get(relation, relation)
    assertion = replace(
        assertion, strength=strength, relation=relation, subject=subject, expected=expected
    )
    if relation not in ("equal", "near") or not (subject and expected):
        return assertion
    is_fixed = all(syntax.is_constant(local_value(side)) for side in (subject, expected))
    if is_fixed or syntax.tokens(subject) == syntax.tokens(expected):
        return replace(assertion, strength=Strength.NOTHING)
    if not syntax.names_in(expected).isdisjoint((*WILDCARDS, *queries.partial_matchers)):
        fits_anything = syntax.chain(expected)[-1].name in WILDCARDS
        return replace(assertion, strength=Strength.PRESENCE if fits_anything else Strength.PART)
    return _with_tolerance(assertion, operands[2:], link, queries)


def _with_tolerance(
    assertion: Assertion,
    extra: Sequence[syntax.Node],
    link: syntax.Link | None,
    queries: syntax.AssertionQueries,
) -> Assertion:
    for call in syntax.find(assertion.node, syntax.CALLS):
        inner = syntax.chain(call)[-1]
        if inner.name.lower() in _TOLERANCE_CALLS:
            # `approx` takes the expected value first.
            arguments = inner.arguments[1:] if inner.name == "approx" else inner.arguments
            tolerance = next(iter([*arguments, *inner.keywords.values()]), None)
            return replace(assertion, relation="near", tolerance=tolerance)
    keywords = link.keywords if link else {}
    for name in queries.tolerance_keywords:
        if name in keywords:
            return replace(assertion, relation="near", tolerance=keywords[name])
    third = keywords.get("places") or keywords.get("precision") or next(iter(extra), None)
    if third is None or not (assertion.relation == "near" or syntax.number(third) is not None):
        return assertion
    counts_places = link is not None and link.name in queries.decimal_places_calls
    in_places = counts_places and not re.search(r"[.eE]", syntax.text(third))
    return replace(assertion, relation="near", tolerance=third, in_places=in_places)


def of_raising(
    assertion: Assertion,
    errors: Sequence[syntax.Node],
    link: syntax.Link,
    queries: syntax.AssertionQueries,
) -> Assertion:
    """Refine `assertion` from the arguments that say which exception, and with what message."""
    type_arguments = re.findall(rf"{re.escape(link.name)}<([\w.]+)>", syntax.text(link.node))
    details = [*map(syntax.text, (*errors, *link.keywords.values())), *type_arguments]
    is_broad = all(detail in queries.broad_errors for detail in details)
    if errors and errors[0].type in _TUPLES:
        is_broad = not syntax.names_in(errors[0]).isdisjoint(queries.broad_errors)
    return replace(
        assertion,
        strength=Strength.PART if is_broad else Strength.EXACT,
        relation="raises",
        expected=next(iter([*link.keywords.values(), *errors[1:]]), None),
    )
