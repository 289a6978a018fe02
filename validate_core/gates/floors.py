"""The floors in a sentence that is not a lens row, such as a gate of a product's profile.

What is not taken for a floor here is only listed, so a floor amid other words must still be found.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace

from validate_core.gates.limits import Limit, Operator
from validate_core.gates.patterns import word_set, words_of
from validate_core.gates.requirements import Requirement, requirements_of
from validate_core.gates.vocabulary import Vocabulary
from validate_core.records.bar import Bar
from validate_core.records.measures import COVERAGE_PERCENTAGES

_STATES_NUMBER = re.compile(r"\d|\bzero\b|\bno\b", re.IGNORECASE)
_OPPOSITES: dict[Operator, Operator] = {"<": ">=", "<=": ">"}
_OCCASIONS = (
    r"(?:merges?|merging|releases?|commits?|push(?:es)?|pull requests?|merge requests?|prs?|mrs?"
    r"|deploys?|deployments?|launch|delivery|shipping|main|master|trunk|ci|pipeline)"
)
#: When a gate applies, which narrows nothing: "before any merge", "on every pull request".
_WHEN = re.compile(
    r" (?:before|prior to|in order to)(?: [a-z]+){1,8}$"
    rf"| (?:on|at|for|in|per|to) (?:(?:each|every|any|all|an?|the) )?{_OCCASIONS}$",
    re.IGNORECASE,
)
#: These lead up to a part of the product: "of the core logic".
_NARROWING = word_set("of for on in across within per each every")
#: These may stand before "coverage" where it is the tests' own, as "docstring" may not.
_LEADING = word_set(
    "test line branch unit integration overall new unless if when until while with without "
    "require need ensure hold has keep"
)


def split_floors(bar: Bar, vocabulary: Vocabulary) -> tuple[Bar | None, tuple[str, ...]]:
    """Return `bar` cut down to its numbers for registered measures, and its other clauses."""
    floors: dict[str, None] = {}
    rest: dict[str, None] = {}
    has_limit, is_whole = False, True
    for requirement in requirements_of(bar, vocabulary):
        clause = requirement.clause
        floor = _floor(requirement, bar, vocabulary)
        if floor is not None:
            floors[floor] = None
            has_limit = has_limit or bool(clause.limits)
            is_whole = is_whole and floor == clause.text
        elif clause.limits or not vocabulary.canonical(clause.words) <= _LEADING:
            rest[clause.text] = None
    if not (has_limit and _STATES_NUMBER.search(bar.text)):
        return None, (bar.text,)
    if is_whole and not rest:
        return bar, ()
    return replace(bar, text="; ".join(floors)), tuple(rest)


def _floor(requirement: Requirement, bar: Bar, vocabulary: Vocabulary) -> str | None:
    """Return the requirement in words that bind exactly, or None if it has no such form."""
    if requirement.clause.is_relative:
        return requirement.clause.text if requirement.exact else None
    is_coverage = _is_test_coverage(requirement, vocabulary)
    if is_coverage and _is_ceiling(requirement):
        # "No merge with coverage below 80%" names what is forbidden.
        limits = [Limit(_OPPOSITES[each.operator], each.quantity) for each in requirement.limits]
        return _exact_form(requirement, limits)
    if requirement.exact:
        return requirement.clause.text
    if not requirement.limits:
        return None
    if text := _without_occasion(requirement, bar, vocabulary):
        return text
    # A profile's dimension sorts its gates, and narrows none.
    untitled = requirements_of(replace(bar, title="", text=_timeless(requirement)), vocabulary)
    if untitled and all(each.exact and each.limits for each in untitled):
        return "; ".join(_exact_form(each, each.limits) for each in untitled)
    return _exact_form(requirement, requirement.limits) if is_coverage else None


def _exact_form(requirement: Requirement, limits: Sequence[Limit]) -> str:
    return f"{requirement.measure} {' and '.join(map(str, limits))}"


def _without_occasion(requirement: Requirement, bar: Bar, vocabulary: Vocabulary) -> str | None:
    """Return its clause without the words that say when it applies, if that binds exactly."""
    text = _timeless(requirement)
    requirements = requirements_of(replace(bar, text=text), vocabulary)
    return text if requirements and all(each.exact for each in requirements) else None


def _timeless(requirement: Requirement) -> str:
    return _WHEN.sub("", requirement.clause.text)


def _is_ceiling(requirement: Requirement) -> bool:
    return bool(requirement.limits) and all(
        limit.operator in _OPPOSITES for limit in requirement.limits
    )


def _is_test_coverage(requirement: Requirement, vocabulary: Vocabulary) -> bool:
    """Return whether a clause is about the test coverage of the whole product.

    "Merges are blocked unless coverage is at least 80%" is, and "80% of the core logic" is not.
    """
    words = words_of(_timeless(requirement))
    if requirement.measure not in COVERAGE_PERCENTAGES or "coverage" not in words:
        return False
    at = words.index("coverage")
    word_before = words[at - 1] if at else ""
    if not word_before.isdigit() and not vocabulary.canonical([word_before]) <= _LEADING:
        return False
    # "Every pull request keeps ..." opens with its subject, not with a part of the product.
    start = 1 if re.match(rf"(each|every) {_OCCASIONS}\b", " ".join(words)) else 0
    narrowing = itertools.dropwhile(lambda word: word not in _NARROWING, words[start:])
    part = vocabulary.canonical(word for word in narrowing if word in requirement.clause.words)
    return part <= vocabulary.known_words - {"singly"}
