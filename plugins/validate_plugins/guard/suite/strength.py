"""How much an assertion demands, from its verb or its condition."""

from __future__ import annotations

import enum
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from validate_core.api import syntax
from validate_plugins.guard.suite.bindings import local_value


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
    #: "equal", "near", "below", "above", "contains", "raises", "true", "false" or "other".
    relation: str = "other"
    subject: syntax.Node | None = None
    expected: syntax.Node | None = None
    #: The distance allowed, where one is written. A name is left for the caller to look up.
    tolerance: syntax.Node | None = None
    #: `tolerance` counts decimal places.
    in_places: bool = False


_FILLER = re.compile(r"(assert|should|must|to|be(?!low|tween)|is(?!nan)|have|has(?!h)|_)*")
_VERBS = [
    (re.compile(pattern), relation, strength)
    for pattern, relation, strength in (
        (r"pass", "other", Strength.NOTHING),
        (r"not(null|none|nil|empty|blank|undefined|equal.*|\w*equal|same)?", "other", 1),
        (
            r"defined|exists?|an?|(not)?instance(of)?\w*|(of)?type(of)?|assignable\w*|called",
            "other",
            1,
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
            3,
        ),
        (
            r"(length|size|count)(of)?|oneof|(in)?range|between|within|property|partial\w*",
            "other",
            3,
        ),
        (r"\w*equals?(to)?|eql?|same(as)?|equivalentto", "equal", Strength.EXACT),
    )
]
WILDCARDS = frozenset({"ANY", "anything", "any", "objectContaining", "arrayContaining"})
_ANY_ERROR = frozenset({"Exception", "BaseException", "Throwable", "RuntimeException", "Error"})
_TOLERANCES = ("abs", "rel", "delta", "abs_tol", "rel_tol", "atol", "rtol", "tolerance")
_ORDER = {"<": "below", "<=": "below", ">": "above", ">=": "above"}
_MIRRORED = {"below": "above", "above": "below"}


def verb_of(name: str) -> tuple[str, Strength]:
    """An unknown verb, such as a project's own matcher, gets the benefit of the doubt."""
    lowered = name.lower()
    if lowered in ("tobe", "be", "is", "assertis", "shouldbe"):
        return "equal", Strength.EXACT
    filler = _FILLER.match(lowered.removeprefix("are"))
    verb = lowered.removeprefix("are")[filler.end() if filler else 0 :].replace("_", "")
    for pattern, relation, strength in _VERBS:
        if pattern.fullmatch(verb):
            return relation, Strength(strength)
    return "other", Strength.EXACT


def of_condition(
    node: syntax.Node, condition: syntax.Node, holds: bool = True
) -> Iterator[Assertion]:
    """The assertions that `condition` is true or, unless `holds`, false."""
    pending = [(syntax.unwrap(condition), holds)]
    while pending:
        condition, holds = pending.pop()
        sign, inside = (
            syntax.operator(condition),
            [syntax.unwrap(part) for part in syntax.parts(condition)],
        )
        if sign in ("not", "!") and inside:
            pending.append((inside[0], not holds))
        elif sign in (("and", "&&") if holds else ("or", "||")):
            pending += [(side, holds) for side in reversed(inside)]
        else:
            yield _of_clause(node, condition, holds)


def _of_clause(node: syntax.Node, clause: syntax.Node, holds: bool) -> Assertion:
    sign, inside = syntax.operator(clause), [syntax.unwrap(part) for part in syntax.parts(clause)]
    relation = "true" if holds else "false"
    made = Assertion(node, (relation, *syntax.tokens(clause)), Strength.TRUTH, relation, clause)
    value = local_value(clause)
    if syntax.truth(value) is holds or (holds and syntax.string(clause)):
        return replace(made, strength=Strength.NOTHING)
    if len(inside) < 2 or not sign:
        is_type_check = syntax.dotted(clause) in (
            "isinstance",
            "callable",
            "hasattr",
            "Array.isArray",
        )
        is_type_check = is_type_check or clause.type.startswith(("instanceof", "is_"))
        if clause.type in syntax.CALLS and syntax.chain(clause)[-1].name == "isclose":
            link = syntax.chain(clause)[-1]
            return of_comparison(made, "near", Strength.EXACT, link.arguments, link)
        return replace(made, strength=Strength.PRESENCE) if is_type_check else made
    if sign in ("or", "||", "and", "&&"):
        return replace(made, strength=Strength.PRESENCE, relation="other")
    if sign in ("==", "===", "is", "!=", "!==", "is not"):
        is_equal = holds == (sign in ("==", "===", "is"))
        kind = ("equal", Strength.EXACT) if is_equal else ("other", Strength.PRESENCE)
        return of_comparison(made, *kind, inside)
    if sign in _ORDER:
        side = _ORDER[sign] if holds else _MIRRORED[_ORDER[sign]]
        return of_comparison(made, side, Strength.PART, inside)
    if sign in ("in", "not in"):
        return replace(made, strength=Strength.PART, relation="contains", expected=inside[0])
    return replace(made, strength=Strength.PRESENCE) if sign == "instanceof" else made


def of_comparison(
    made: Assertion,
    relation: str,
    strength: Strength,
    operands: Sequence[syntax.Node],
    link: syntax.Link | None = None,
) -> Assertion:
    """`operands` are the subject, then what is expected, then perhaps a tolerance."""
    subject, expected = [*operands, None, None][:2]
    if subject and expected and syntax.is_constant(subject) and not syntax.is_constant(expected):
        subject, expected, relation = expected, subject, _MIRRORED.get(relation, relation)
    made = replace(made, strength=strength, relation=relation, subject=subject, expected=expected)
    if relation not in ("equal", "near") or not (subject and expected):
        return made
    left, right = local_value(subject), local_value(expected)
    is_fixed = syntax.is_constant(left) and syntax.is_constant(right)
    if is_fixed or syntax.tokens(subject) == syntax.tokens(expected):
        return replace(made, strength=Strength.NOTHING)
    if WILDCARDS & syntax.names_in(expected):
        is_whole = syntax.chain(expected)[-1].name in ("ANY", "anything", "any")
        return replace(made, strength=Strength.PRESENCE if is_whole else Strength.PART)
    return _with_tolerance(made, operands[2:], link)


def _with_tolerance(
    made: Assertion, extra: Sequence[syntax.Node], link: syntax.Link | None
) -> Assertion:
    inner = (syntax.chain(call)[-1] for call in syntax.find(made.node, syntax.CALLS))
    for call in (each for each in inner if each.name.lower() in ("approx", "within", "offset")):
        given = [*call.arguments[call.name == "approx" :], *call.keywords.values()]
        return replace(made, relation="near", tolerance=given[0] if given else None)
    keywords = link.keywords if link else {}
    if named := [keywords[name] for name in _TOLERANCES if name in keywords]:
        return replace(made, relation="near", tolerance=named[0])
    third = keywords.get("places") or keywords.get("precision") or next(iter(extra), None)
    if third is None or not (made.relation == "near" or syntax.number(third) is not None):
        return made
    counts_places = bool(link and link.name in ("assertAlmostEqual", "toBeCloseTo", "Equal"))
    in_places = counts_places and not re.search(r"[.eE]", syntax.text(third))
    return replace(made, relation="near", tolerance=third, in_places=in_places)


def of_raising(made: Assertion, errors: Sequence[syntax.Node], link: syntax.Link) -> Assertion:
    """`errors` are the arguments that say which exception, and with what message."""
    generics = re.findall(rf"{re.escape(link.name)}<([\w.]+)>", syntax.text(link.node))
    named = [syntax.text(error).removesuffix(".class") for error in errors] + generics
    details = [*named, *map(syntax.text, link.keywords.values())]
    is_broad = all(name in _ANY_ERROR for name in details)
    is_broad = is_broad or bool(
        errors and errors[0].type == "tuple" and _ANY_ERROR & syntax.names_in(errors[0])
    )
    return replace(
        made,
        strength=Strength.PART if is_broad else Strength.EXACT,
        relation="raises",
        expected=next(iter([*link.keywords.values(), *errors[1:]]), None),
    )
